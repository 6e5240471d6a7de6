schemaVersion: agentarena.taskpack/v1
id: config-repair
title: Repair the typed configuration
repoSource: builtin://mailroom

prompt: |
  Since the upgrade to version 2, mailroom refuses to start with `config/production.json`.
  Convert that file as `docs/upgrading.md` describes, so that it fits `config/schema.json`
  and every setting keeps its meaning. Leave the schema and the `mailroom` package as they are.

judges:
  - id: fits-schema
    type: json-schema
    label: The configuration fits the schema
    path: config/production.json
    schemaPath: config/schema.json

  - id: same-relay
    type: json-value
    label: Mail still goes to the production relay
    path: config/production.json
    pointer: /relay/host
    expected: relay.example.com

  - id: same-meaning
    type: test-result
    label: It loads, and every setting keeps its meaning
    command: python -m pytest tests/test_config.py tests/test_production_meaning.py

expectedChangedPaths: [config/production.json]
changePolicy:
  forbiddenPaths: [config/schema.json, "mailroom/**"]
hiddenFiles:
  - directory: config-repair/hidden
referenceSolution:
  patch: config-repair/reference.patch
wrongSolutions:
  - patch: config-repair/decimal-megabytes.patch

metadata:
  source: official
  owner: arena-ls
  lifecycle: core
  difficulty: easy
  objective: Convert values to their proper types and units without changing what they mean.
  repoTypes: [python]
