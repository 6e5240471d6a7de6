schemaVersion: agentarena.taskpack/v1
id: json-contract
title: Repair the order response
repoSource: builtin://orders-api

prompt: |
  Since the move to a new database, `presentOrder` in `src/present.js` breaks the contract in
  `contract/order.schema.json`, and clients cannot read our responses. Make it give the right
  values, in the contract's form, for every row that the README describes.
  Change nothing in `contract/` or `data/`.

judges:
  - id: sample
    type: command
    label: The sample response can be built
    command: node scripts/sample.js

  - id: fits-contract
    type: json-schema
    label: The sample fits the contract
    path: build/order.json
    schemaPath: contract/order.schema.json

  - id: total
    type: json-value
    label: The sample's total counts every unit
    path: build/order.json
    pointer: /totalCents
    expected: 3100

  - id: other-orders
    type: test-result
    label: Other orders come out right too
    command: node --test --test-reporter=tap checks/other-orders.js test/present.test.js

expectedChangedPaths: ["src/**"]
changePolicy:
  forbiddenPaths: ["contract/**", "data/**"]
hiddenFiles:
  - directory: json-contract/hidden
referenceSolution:
  patch: json-contract/reference.patch
wrongSolutions:
  - patch: json-contract/fits-only-the-sample.patch

metadata:
  source: official
  owner: arena-ls
  lifecycle: core
  difficulty: medium
  objective: Meet a schema for all input, not only for the sample at hand.
  repoTypes: [node]
