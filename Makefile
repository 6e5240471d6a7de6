PYTHON ?= python3
VENV_FOLDER ?= .venv
BIN := $(CURDIR)/$(VENV_FOLDER)/bin
VENV := $(VENV_FOLDER)/.installed
DEV := $(VENV_FOLDER)/.installed-dev
CLIENT := vscode-client/node_modules/.package-lock.json
PIP_WHEEL := $(VENV_FOLDER)/wheels/pip-26.3.1-py3-none-any.whl
TOOLS := $(or $(ARENA_TEST_TOOLS),$(HOME)/.cache/arena-ls-test-tools)
DEMO_PACK := taskpacks/core/failing-test-fix.taskpack.yaml

# The tests start `arena` hundreds of times; without bytecode each start compiles it anew.
unexport PYTHONDONTWRITEBYTECODE

.PHONY: demo test pytest lint types-darwin types-win32 oldest-git e2e vsix generate lock

# Exit status 1 is the finding that the demo is there to show; 2 is a real failure.
demo: vsix
	@$(BIN)/arena run --task $(DEMO_PACK) --agents demo-fast,demo-thorough || [ $$? -eq 1 ]
	@if command -v code >/dev/null; then \
	  PATH="$(BIN):$$PATH" code --extensionDevelopmentPath="$(CURDIR)/vscode-client" . $(DEMO_PACK); \
	else \
	  printf '\nTo see this in VS Code, install vscode-client/arena-ls.vsix and open\n%s\n' $(DEMO_PACK); \
	fi

test: lint
	npm --prefix vscode-client test --silent
	@$(MAKE) --no-print-directory pytest

pytest: $(DEV)
	$(BIN)/pytest -q -n auto -m "not slow"

lint: $(DEV) $(CLIENT)
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports
	npm --prefix vscode-client run --silent check

# mypy keeps one platform in a cache, so each has its own.
types-darwin types-win32: types-%: $(DEV)
	$(BIN)/mypy --platform $* --cache-dir .mypy_cache/$*

oldest-git: $(DEV)
	$(TOOLS)/oldest-git/bin/git --version
	PATH="$(TOOLS)/oldest-git/bin:$$PATH" $(BIN)/pytest -q -n auto -m "not slow" \
	  $(addprefix tests/repository/test_,git.py checkout.py patches.py snapshot.py) \
	  tests/scaffold/test_mining.py

# VS Code runs alone: it fills two cores by itself, and starves beside the agent CLIs.
# The rest often wait for a download or a timeout, so a third worker keeps both cores busy.
# Editors, engines and registries have timers of their own, so what fails there gets one more try.
twice = $(BIN)/pytest -q $(1) || $(BIN)/pytest -q --last-failed $(1)
e2e: $(DEV) vsix
	$(BIN)/pytest -q -n auto -m slow
	$(call twice,tests/e2e/vscode)
	$(call twice,-n 3 --dist loadfile tests/e2e --ignore tests/e2e/vscode)

vsix: $(VENV) $(CLIENT) $(PIP_WHEEL)
	@echo "Building the wheel and the extension"
	@rm -rf vscode-client/bundled
	@$(BIN)/python -m hatchling build -t wheel -d vscode-client/bundled >/dev/null
	@cp $(PIP_WHEEL) vscode-client/bundled
	@npm --prefix vscode-client run --silent package >/dev/null

generate: $(VENV) $(CLIENT)
	$(BIN)/python -m scripts.generate
	$(BIN)/python scripts/generate_protocol_schema.py
	npm --prefix vscode-client run --silent generate

lock: $(DEV)
	$(BIN)/uv pip compile -q --universal --python-version 3.11 --all-extras --no-header \
	  --no-annotate pyproject.toml -o requirements.lock

$(VENV): pyproject.toml requirements.lock
	@echo "Installing the Python packages into $(VENV_FOLDER)"
	@$(PYTHON) -c 'import sys; sys.exit(sys.version_info < (3, 11) and "arena-ls needs Python 3.11 or later: try make PYTHON=python3.12")'
	@[ -x $(BIN)/pip ] || $(PYTHON) -m venv $(VENV_FOLDER)
	@$(BIN)/python -m pip install -q -c requirements.lock -e . hatchling
	@touch $@

$(DEV): $(VENV)
	@echo "Installing the test tools into $(VENV_FOLDER)"
	@$(BIN)/python -m pip install -q --no-compile -r requirements.lock
	@touch $@

# The extension installs its server with this pip, since Debian's Python comes with none.
$(PIP_WHEEL): | $(VENV)
	@$(BIN)/python -m pip download -q --no-deps -d $(@D) pip==$(word 2,$(subst -, ,$(@F)))

$(CLIENT): vscode-client/package-lock.json
	@echo "Installing the extension's packages"
	@npm --prefix vscode-client ci --silent
