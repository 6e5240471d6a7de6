schemaVersion: agentarena.taskpack/v1
id: error-handling
title: Make a CSV import fail cleanly
repoSource: builtin://meters

prompt: |
  Bad input makes `python -m meters.cli SOURCE TARGET` crash with a traceback.

  Add `ReadingsError` to `meters/readings.py`. `read_readings` must raise it, naming the file,
  when the file cannot be opened, is not UTF-8, or has a bad row: the wrong number of fields, no
  valid date, or kWh that are not a finite number of at least 0. For a bad row the message also
  says `line N`, as an editor would count it.

  On such an error, or when the target cannot be written, the command must print one line to
  stderr, `error: ` and then a message that names the file at fault, and exit with status 2.
  Bad input must leave an existing target as it was. Use no bare `except:`.

judges:
  - id: clean-failures
    type: test-result
    label: Each failure is reported, and loses nothing
    command: python -m pytest tests/test_failures.py

  - id: good-input
    type: test-result
    label: Good input is imported as before
    command: python -m pytest tests/test_import.py

  - id: no-bare-except
    type: regex-match
    label: The command does not swallow Ctrl-C with a bare except
    path: meters/cli.py
    pattern: '^\s*except\s*:'
    flags: m
    shouldNotMatch: true
    critical: false

expectedChangedPaths: ["meters/**"]
hiddenFiles:
  - directory: error-handling/hidden
referenceSolution:
  patch: error-handling/reference.patch
wrongSolutions:
  - patch: error-handling/totals-still-lost.patch

metadata:
  source: official
  owner: arena-ls
  lifecycle: core
  difficulty: medium
  objective: Turn crashes into precise errors, without losing the user's data on the way.
  repoTypes: [python]
