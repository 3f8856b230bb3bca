PYTHON ?= python3
BIN := .venv/bin

.PHONY: run test lint bench pictures

run: .venv/installed
	@$(BIN)/gridlab $(ARGS)

test: .venv/installed-dev
	$(BIN)/pytest -q -n auto --maxprocesses 4 --dist worksteal

lint: .venv/installed-dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

# aima3 pins libraries that its TD and ADP agents do not use.
bench: .venv/installed-bench
	$(BIN)/pip install -q --no-deps aima3==1.0.11
	$(BIN)/python -m tests.benchmarks $(ARGS)

pictures: .venv/installed-dev
	$(BIN)/python scripts/screenshots.py

$(BIN)/pip:
	$(PYTHON) -m venv .venv

.venv/installed: pyproject.toml | $(BIN)/pip
	$(BIN)/pip install -q --disable-pip-version-check -e .
	@touch $@

.venv/installed-%: pyproject.toml | $(BIN)/pip
	$(BIN)/pip install -q --disable-pip-version-check -e '.[$*]'
	@touch $@ .venv/installed
