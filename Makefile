PYTHON ?= python3
BIN := .venv/bin
INSTALL := $(BIN)/python -m pip install --quiet --constraint requirements.lock --editable
FACING_DBT := $(patsubst %,integration_tests/publishing/test_%.py,boundary build_verdict guard remembering_models)
BROWSER_TOOLS := integration_tests/workbench/tools
COMPILE := uv pip compile pyproject.toml --universal --python-version 3.11 --no-header --no-annotate

.PHONY: publish serve test lint test-stories test-browser test-engines test-dbt-next soak bench lock

publish: .venv/.installed
	$(BIN)/crossfoot publish

serve: .venv/.installed-web
	$(BIN)/crossfoot demo --serve

test: .venv/.installed-dev
	$(BIN)/pytest --numprocesses auto --dist loadfile

test-stories: .venv/.installed-dev
	$(BIN)/pytest --numprocesses auto --dist loadfile -m stories

# Needs Chromium and Node.js on PATH.
test-browser: .venv/.installed-dev $(BROWSER_TOOLS)/node_modules
	$(BIN)/pytest --numprocesses auto -m browser integration_tests/workbench

# Starts PostgreSQL, Trino, OpenSSH and an S3 server; docs/engines.md says what must be installed.
TRINO_SHARE ?= 1/1
test-engines: .venv/.installed-engines
	$(BIN)/pytest --numprocesses 2 --dist loadgroup -m engines --trino-share=$(TRINO_SHARE) integration_tests/engines

# The tests that face dbt, on the newest 1.12.
test-dbt-next: .venv-next/.installed
	.venv-next/bin/pytest --numprocesses auto --dist loadfile integration_tests/dbt_bridge $(FACING_DBT)

# SHARE=2/10 runs every tenth test, from the second.
SHARE ?= 1/1
soak: .venv/.installed-dev
	$(BIN)/pytest --numprocesses auto -m soak --share=$(SHARE)

bench: .venv/.installed-web
	$(BIN)/python -m benchmarks

lint: .venv/.installed-dev
	$(BIN)/ruff check
	$(BIN)/ruff format --check
	$(BIN)/mypy
	$(BIN)/lint-imports
	$(BIN)/sqlfluff lint models tests macros

# Needs uv.
lock:
	$(COMPILE) --all-extras --output-file requirements.lock
	$(COMPILE) --overrides requirements-dbt-1.12.overrides --output-file requirements-dbt-1.12.lock

$(BIN)/python:
	$(PYTHON) -m venv .venv

.venv/.installed: pyproject.toml requirements.lock | $(BIN)/python
	$(INSTALL) .
	touch $@

.venv/.installed-web: .venv/.installed
	$(INSTALL) '.[web]'
	touch $@

$(BROWSER_TOOLS)/node_modules: $(BROWSER_TOOLS)/package.json
	npm install --prefix $(BROWSER_TOOLS) --no-package-lock --no-audit --no-fund --ignore-scripts
	touch $@

.venv/.installed-dev: .venv/.installed
	$(INSTALL) '.[dev]'
	touch $@

.venv/.installed-engines: .venv/.installed-dev
	$(INSTALL) '.[postgres,trino,s3,sftp,s3-server]'
	touch $@

.venv-next/.installed: pyproject.toml requirements-dbt-1.12.lock
	$(PYTHON) -m venv .venv-next
	.venv-next/bin/pip install --quiet --no-deps --requirement requirements-dbt-1.12.lock --editable .
	.venv-next/bin/pip install --quiet --no-deps --upgrade 'dbt-core<1.13'
	.venv-next/bin/pip install --quiet --constraint requirements.lock pytest pytest-xdist hypothesis
	touch $@
