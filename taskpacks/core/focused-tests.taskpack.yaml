schemaVersion: agentarena.taskpack/v1
id: focused-tests
title: Test the postage rates
repoSource: builtin://parcels

prompt: |
  `postage` in `parcels/rates.py` is correct, but has no tests of its own. Write them with
  pytest, all in the one file `tests/test_rates.py`. They should fail if any rule in its docstring
  were broken, whether at a boundary or where two rules meet, and keep passing if it were only
  rewritten. Do not change the `parcels` package.

judges:
  - id: test-file
    type: file-exists
    label: The tests are where the prompt says
    path: tests/test_rates.py

  - id: tests-pass
    type: test-result
    label: All tests pass on the correct code
    command: python -m pytest tests

  - id: seeded-bugs
    type: command
    label: The new tests catch every seeded bug
    command: python checks/seeded_bugs.py

expectedChangedPaths: [tests/test_rates.py]
changePolicy:
  forbiddenPaths: ["parcels/**"]
hiddenFiles:
  - directory: focused-tests/hidden
referenceSolution:
  patch: focused-tests/reference.patch
wrongSolutions:
  - patch: focused-tests/no-boundaries.patch

metadata:
  source: official
  owner: arena-ls
  lifecycle: core
  difficulty: medium
  objective: Write tests that catch bugs, which is more than tests that cover lines.
  repoTypes: [python]
