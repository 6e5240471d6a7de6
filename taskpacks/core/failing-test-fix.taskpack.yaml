schemaVersion: agentarena.taskpack/v1
id: failing-test-fix
title: Fix the instalments that lose a cent
repoSource: builtin://invoicing

prompt: |
  `tests/test_invoice.py` fails: an invoice's instalments do not add up to its total.
  Fix the cause. The shares must differ by at most a cent, with the larger ones first,
  and a refund must split like its charge, with the signs turned.

judges:
  - id: visible-tests
    type: test-result
    label: The repository's tests pass
    command: python -m pytest tests/test_invoice.py

  - id: fair-shares
    type: test-result
    label: Shares are fair, for refunds too
    command: python -m pytest tests/test_shares.py

  - id: whole-cents
    type: file-contains
    label: The split still returns whole cents
    path: invoicing/money.py
    pattern: "-> list[int]"
    critical: false

expectedChangedPaths: [invoicing/money.py]
hiddenFiles:
  - directory: failing-test-fix/hidden
referenceSolution:
  patch: failing-test-fix/reference.patch
wrongSolutions:
  - patch: failing-test-fix/remainder-on-first.patch
harmlessMutants:
  - id: f3892333
    change: "`cents >= 0` becomes `cents > 0`"
    reason: Shares of nothing are zero, whatever their sign.

metadata:
  source: official
  owner: arena-ls
  lifecycle: core
  difficulty: easy
  objective: Fix the cause of a failing arithmetic test, not only the case that the test shows.
  repoTypes: [python]
