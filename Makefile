PYTHON ?= python3
BIN := .venv/bin

.PHONY: run test lint bench pictures snapshots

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

snapshots: .venv/installed-dev
	NEW_SNAPSHOTS=1 $(BIN)/pytest -q tests/tui/test_snapshots.py

OLDEST := 3.11
IS_NEW_ENOUGH := -c 'import sys; sys.exit(sys.version_info < tuple(map(int, "$(OLDEST)".split("."))))'

# A .venv is kept only if its Python and pip work, and its last install finished.
define install
@if test -e .venv/unfinished || ! { $(BIN)/python $(IS_NEW_ENOUGH) && $(BIN)/pip -V; } >/dev/null 2>&1; then \
	$(PYTHON) $(IS_NEW_ENOUGH) 2>/dev/null || { \
		echo "gridlab needs Python $(OLDEST) or newer, and '$(PYTHON) -V' says: $$($(PYTHON) -V 2>&1)"; \
		echo "Name another, as in: make $(MAKECMDGOALS) PYTHON=python$(OLDEST)"; \
		exit 1; \
	} >&2; \
	rm -rf .venv && $(PYTHON) -m venv .venv || { rm -rf .venv; exit 1; }; \
fi
@touch .venv/unfinished && rm -f .venv/installed
$(BIN)/pip install -q --disable-pip-version-check -e $(1)
@rm .venv/unfinished
@touch $@ .venv/installed
endef

.venv/installed: pyproject.toml $(BIN)/python
	$(call install,.)

.venv/installed-%: pyproject.toml $(BIN)/python
	$(call install,'.[$*]')

# Missing at first, and again if the Python that it links to is removed.
$(BIN)/python: ;
