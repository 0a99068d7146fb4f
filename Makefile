PYTHON ?= python3
VENV ?= .venv
BIN := $(VENV)/bin
EXTRAS_base := .
EXTRAS_test := .[test]
EXTRAS_dev := .[dev]

.PHONY: demo test lint reference

demo: $(VENV)/.base  ## the whole product, on a simulated house
	$(BIN)/wavewarden demo

test: $(VENV)/.test  ## every test that this machine has the parts for
	$(BIN)/pytest

lint: $(VENV)/.dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

reference: $(VENV)/.base  ## the AsyncAPI file and the reference pages
	$(BIN)/python schemas/generate.py

$(BIN)/pip:
	@$(PYTHON) -c 'import sys; sys.exit(sys.version_info < (3, 11) and "Wavewarden needs Python 3.11 or newer: make PYTHON=python3.12")'
	$(PYTHON) -m venv $(VENV)

$(VENV)/.base $(VENV)/.test $(VENV)/.dev: $(VENV)/.%: pyproject.toml constraints.txt | $(BIN)/pip
	@echo "Installing into $(VENV) ..."
	@$(BIN)/pip install --quiet --disable-pip-version-check -c constraints.txt -e '$(EXTRAS_$*)'
	@$(BIN)/python -m compileall -q schemas services
	@touch $@
