schemaVersion: agentarena.taskpack/v1
id: structured-logging
title: Replace prints with JSON logs
repoSource: builtin://courier

prompt: |
  `deliver` in `courier/delivery.py` prints free text that leaks customers' secrets. Make it
  log instead, so that after `courier.logs.configure(stream)` each event is one JSON line:

  - `attempt_failed` at level `warning`, with `error`: the name of the exception's class
  - `delivered` at level `info`
  - `gave_up` at level `error`, after the last `attempt_failed`

  Beside `level` and `event`, each has the top-level keys `webhook_id`, `host` (the URL's host
  name alone) and `attempt` (the number of the latest attempt, from 1). Log no other event, and
  never the body, the rest of the URL or an exception's message. Delivery itself must behave
  as before, and `python tools/lint.py` must pass.

judges:
  - id: events
    type: test-result
    label: Each event has its fields, and no secret
    command: python -m pytest tests/test_delivery_events.py

  - id: delivery
    type: test-result
    label: Delivery behaves as before
    command: python -m pytest tests/test_delivery.py

  - id: no-print
    type: lint-check
    label: The package no longer prints
    command: python tools/lint.py

expectedChangedPaths: ["courier/**"]
hiddenFiles:
  - directory: structured-logging/hidden
referenceSolution:
  patch: structured-logging/reference.patch
wrongSolutions:
  - patch: structured-logging/password-in-host.patch

metadata:
  source: official
  owner: arena-ls
  lifecycle: core
  difficulty: medium
  objective: Turn free text into events with fields, and keep secrets out of them.
  repoTypes: [python]
