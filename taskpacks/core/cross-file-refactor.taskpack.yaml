schemaVersion: agentarena.taskpack/v1
id: cross-file-refactor
title: Give the lending rules one home
repoSource: builtin://lending

prompt: |
  The late fee is worked out in more than one place, and `lending/helpers.py` says nothing about
  what it holds. Replace that module with a package `lending/rules/`, with an `__init__.py`:

  - `lending/rules/dates.py` has `due_date(borrowed)`, which is now `due`
  - `lending/rules/fees.py` has `late_fee(days_late)`, which is now `calc`

  Delete `lending/helpers.py`. Every module that needs a late fee must get it from `late_fee`,
  so that editing that one function would change the rate and the cap everywhere.
  Behaviour must not change.

judges:
  - id: compiles
    type: compilation
    label: Every module compiles

  - id: rules-package
    type: directory-exists
    label: The rules have a package
    path: lending/rules

  - id: rule-modules
    type: file-count
    label: The package has its three modules
    pattern: lending/rules/{__init__,dates,fees}.py
    equals: 3

  - id: helpers-gone
    type: glob
    label: The helpers module is gone
    pattern: lending/helpers.py
    minMatches: 0
    maxMatches: 0

  - id: same-behaviour
    type: test-result
    label: Behaviour has not changed
    command: python -m pytest tests/test_lending.py tests/test_same_behaviour.py

  - id: one-home
    type: test-result
    label: Every fee comes from late_fee
    command: python -m pytest tests/test_one_home.py

expectedChangedPaths: ["lending/**"]
hiddenFiles:
  - directory: cross-file-refactor/hidden
referenceSolution:
  patch: cross-file-refactor/reference.patch
wrongSolutions:
  - patch: cross-file-refactor/one-copy-left.patch

metadata:
  source: official
  owner: arena-ls
  lifecycle: core
  difficulty: medium
  objective: Move and rename code across files, finding the copies that a search for its name misses.
  repoTypes: [python]
