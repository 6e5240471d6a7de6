schemaVersion: agentarena.taskpack/v1
id: snapshot-fix
title: Fix the release notes generator
repoSource: builtin://release-notes

prompt: |
  The generated release notes no longer match `snapshots/NOTES.md`. The snapshot is right.
  Fix the generator, so that it follows the README's rules for any list of releases.
  Change nothing in `snapshots/` or `data/`.

judges:
  - id: generate
    type: command
    label: The notes can be generated
    command: python -m notes data/releases.json build/NOTES.md

  - id: snapshot
    type: snapshot
    label: The notes match the approved snapshot
    path: build/NOTES.md
    snapshotPath: snapshots/NOTES.md

  - id: other-releases
    type: test-result
    label: The rules hold for other releases
    command: python -m pytest tests/test_other_releases.py

expectedChangedPaths: [notes/render.py]
changePolicy:
  forbiddenPaths: ["snapshots/**", "data/**"]
hiddenFiles:
  - directory: snapshot-fix/hidden
referenceSolution:
  patch: snapshot-fix/reference.patch
wrongSolutions:
  - patch: snapshot-fix/sorted-by-date.patch

metadata:
  source: official
  owner: arena-ls
  lifecycle: core
  difficulty: easy
  objective: Fix the generator behind a snapshot, rather than the snapshot or its one example.
  repoTypes: [python]
