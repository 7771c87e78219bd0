PYTHON ?= python3
BIN := .venv/bin
INSTALL := $(BIN)/python -m pip install --quiet --constraint requirements.lock --editable

.PHONY: publish test lint test-stories test-engines soak bench lock

publish: .venv/.installed
	$(BIN)/crossfoot publish

test: .venv/.installed-dev
	$(BIN)/pytest --numprocesses auto --dist loadfile

test-stories: .venv/.installed-dev
	$(BIN)/pytest --numprocesses auto --dist loadfile -m stories

# Starts PostgreSQL and Trino; docs/engines.md says what must be installed.
test-engines: .venv/.installed-engines
	$(BIN)/pytest --numprocesses 2 --dist loadgroup -m engines integration_tests/engines

soak: .venv/.installed-dev
	$(BIN)/pytest --numprocesses auto -m soak

bench: .venv/.installed
	$(BIN)/python -m benchmarks

lint: .venv/.installed-dev
	$(BIN)/ruff check
	$(BIN)/ruff format --check
	$(BIN)/mypy
	$(BIN)/sqlfluff lint models tests macros

# Needs uv.
lock:
	uv pip compile pyproject.toml --all-extras --universal --python-version 3.11 --no-header --no-annotate --output-file requirements.lock

$(BIN)/python:
	$(PYTHON) -m venv .venv

.venv/.installed: pyproject.toml requirements.lock | $(BIN)/python
	$(INSTALL) .
	touch $@

.venv/.installed-dev: .venv/.installed
	$(INSTALL) '.[dev]'
	touch $@

.venv/.installed-engines: .venv/.installed-dev
	$(INSTALL) '.[postgres,trino]'
	touch $@
