PYTHON ?= python3
VENV ?= .venv
BIN := $(VENV)/bin
EXTRAS_base := .
EXTRAS_test := .[test]
EXTRAS_dev := .[dev]

# Tests mostly wait for sockets and other processes, so there are more workers than cores.
WORKERS ?= 6
PYTEST := $(BIN)/pytest --numprocesses $(WORKERS) --dist loadgroup

.PHONY: demo test coverage lint reference

demo: $(VENV)/.base  ## the whole product, on a simulated house
	$(BIN)/wavewarden demo

test: $(VENV)/.test  ## every test that this machine has the parts for
	$(PYTEST)

coverage: $(VENV)/.dev  ## the same with branch coverage, of which the alarm's core must have 95 %
	$(PYTEST) --cov --cov-report term:skip-covered
	$(BIN)/coverage report --include '*/alarm_router/core/*' --fail-under 95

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
