schemaVersion: agentarena.taskpack/v1
id: feature-with-tests
title: Let cache entries expire
repoSource: builtin://small-cache

prompt: |
  Let entries of the cache in `src/cache.js` expire.

  - `set(key, value, { ttlMs })` stores an entry that is gone once `ttlMs` or more have passed.
    Without `ttlMs` it never expires. Setting a key again replaces its lifetime; reading it does
    not extend it.
  - A `ttlMs` that is not a finite number above 0 throws a `RangeError`, and changes nothing.
  - An expired entry is invisible to `get`, `has` and `size`, and never causes a live entry to
    be dropped.
  - Time comes from the constructor's new `now` option, a function that gives milliseconds.
    The default is `Date.now`.

  Add tests that would fail if entries never expired, all in the one file `test/expiry.test.js`,
  and describe `ttlMs` in the README. Add no dependency.

judges:
  - id: expiry
    type: test-result
    label: Entries expire as described, and the cache works as before
    command: node --test --test-reporter=tap checks/expiry.js test/cache.test.js

  - id: own-tests
    type: command
    label: The new tests pass, and fail if nothing expires
    command: node checks/own-tests.js

  - id: documented
    type: file-contains
    label: The README describes ttlMs
    path: README.md
    pattern: ttlMs
    critical: false

  - id: tokens
    type: token-efficiency
    label: The agent stays within a million tokens, cached ones included
    tokenBudget: 1000000
    critical: false

expectedChangedPaths: [src/cache.js, test/expiry.test.js, README.md]
hiddenFiles:
  - directory: feature-with-tests/hidden
referenceSolution:
  patch: feature-with-tests/reference.patch
wrongSolutions:
  - patch: feature-with-tests/expires-only-on-read.patch
  - patch: feature-with-tests/tests-that-never-wait.patch
harmlessMutants:
  - id: 47d960f6
    change: "`ttlMs ?? Infinity` becomes `ttlMs || Infinity`"
    reason: A lifetime of 0 has been refused by then.
  - id: b58aa599
    change: "`Infinity` is dropped from `ttlMs ?? Infinity`"
    reason: An entry that expires at NaN never expires either.

metadata:
  source: official
  owner: arena-ls
  lifecycle: core
  difficulty: hard
  objective: Build a feature whose rules interact, with tests that can fail and a word in the docs.
  repoTypes: [node]
