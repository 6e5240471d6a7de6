# The quick tests on each system. `.ci/run` is the whole of CI, and needs Debian.
name: Quick tests

on:
  push:
    branches: [main]
  pull_request:
  workflow_dispatch:

permissions:
  contents: read

concurrency:
  group: ${{ github.workflow }}-${{ github.ref }}
  cancel-in-progress: true

jobs:
  pytest:
    strategy:
      fail-fast: false
      matrix:
        os: [ubuntu-latest, macos-latest, windows-latest]
    runs-on: ${{ matrix.os }}
    timeout-minutes: 60
    steps:
      - uses: actions/checkout@v6
        with:
          persist-credentials: false
      - uses: actions/setup-python@v6
        with:
          python-version: "3.13"
      - uses: actions/setup-node@v6
        with:
          node-version: 22
      - name: Install the sandbox
        if: runner.os == 'Linux'
        run: |
          sudo apt-get update -qq
          sudo apt-get install -y -qq bubblewrap
          sudo sysctl -w kernel.apparmor_restrict_unprivileged_userns=0
      - name: Install arena-ls and the test tools
        shell: bash
        run: |
          python -m venv .venv
          programs=$([ "$RUNNER_OS" = Windows ] && echo Scripts || echo bin)
          ".venv/$programs/python" -m pip install -r requirements.lock -e .
          echo "$GITHUB_WORKSPACE/.venv/$programs" >> "$GITHUB_PATH"
      - name: Test
        shell: bash
        env:
          # The tests write their own files without naming an encoding.
          PYTHONUTF8: "1"
        # With CI set, a test fails for want of a tool that only `.ci/run` installs.
        run: |
          unset CI
          python -m pytest -q -n auto -m "not slow"
