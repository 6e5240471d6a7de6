schemaVersion: agentarena.taskpack/v1
id: input-validation
title: Restore the limits on a booking
repoSource: builtin://bookings

prompt: |
  A hurried rewrite of `src/validate.js` lost the limits on a booking: a table for nobody was
  accepted, a party of twelve was turned away, and some requests crash the handler.
  Make `invalidFields` follow every rule under "A request" in the README. Add no dependency.

judges:
  - id: visible-tests
    type: patch-validation
    label: The failing test is fixed, and the others still pass
    testSuite: node --test --test-reporter=tap test/book.test.js
    failToPassTests:
      - a table for nobody is turned away
    passToPassTests:
      - a valid request is booked
      - a coach party is turned away

  - id: limits
    type: test-result
    label: Every limit holds on both sides
    command: node --test --test-reporter=tap checks/limits.js

expectedChangedPaths: [src/validate.js]
hiddenFiles:
  - directory: input-validation/hidden
referenceSolution:
  patch: input-validation/reference.patch
wrongSolutions:
  - patch: input-validation/thirtieth-of-february.patch

metadata:
  source: official
  owner: arena-ls
  lifecycle: core
  difficulty: medium
  objective: Enforce documented limits exactly, on input of any type.
  repoTypes: [node]
