PYTHON ?= python$(shell cat .python-version)
VENV ?= .venv
BIN := $(VENV)/bin
PYTEST := $(BIN)/pytest --numprocesses auto --maxprocesses 4 --dist loadgroup

.PHONY: run test test-all check-docker lint bench scheduler pins

run: $(VENV)/installed-scheduler
	@$(BIN)/luigi --module workflows LeastFrequentTrigrams

scheduler: $(VENV)/installed-scheduler
	@$(BIN)/improbable scheduler $(ARGS)

test: $(VENV)/installed-dev
	$(PYTEST) -m 'not trial' $(ARGS)

test-all: $(VENV)/installed-dev
	$(PYTEST) $(ARGS)

check-docker: $(VENV)/installed-dev
	PYTHONPATH=tests/support $(BIN)/python tests/docker/check.py

lint: $(VENV)/installed-dev
	$(BIN)/ruff check
	$(BIN)/ruff format --check
	$(BIN)/lint-imports
	$(BIN)/mypy

bench: $(VENV)/installed-dev
	$(BIN)/python -m benchmarks $(ARGS)

# Move constraints.txt to the newest versions.
pins:
	rm -rf $(VENV)
	$(PYTHON) -m venv $(VENV)
	$(BIN)/pip install --quiet --editable '.[dev,spark]'
	$(BIN)/pip freeze --exclude-editable > constraints.txt

$(VENV)/installed-%: pyproject.toml constraints.txt
	@echo "Setting up $(VENV) ..." >&2
	@test -x $(BIN)/pip || $(PYTHON) -m venv $(VENV)
	@$(BIN)/pip install --quiet --disable-pip-version-check --constraint constraints.txt --editable '.[$*]'
	@touch $@
