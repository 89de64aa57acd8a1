# Each target sets up .venv by itself; all it needs is Python 3.11 to 3.13.
PYTHON ?= python3
BIN := .venv/bin
INSTALLED := .venv/installed

.PHONY: demo test integration check format generated stubs clean

demo: $(INSTALLED)
	$(BIN)/seealso demo

# Tests that run the command find it on the PATH. ARGS goes to pytest: make test ARGS='-k export'
PYTEST := PATH="$(CURDIR)/$(BIN):$$PATH" $(BIN)/pytest -n auto --maxprocesses 4 --dist loadfile

test: $(INSTALLED)
	$(PYTEST) -m 'not integration' $(ARGS)

# The tests of many processes, and with the browsers, databases and servers that .ci/run installs.
integration: $(INSTALLED)
	$(PYTEST) -m integration $(ARGS)

check: $(INSTALLED)
	$(BIN)/ruff check
	$(BIN)/ruff format --check
	$(BIN)/mypy
	$(BIN)/lint-imports
	$(BIN)/python scripts/generate_stubs.py --check
	$(BIN)/python scripts/generate_command_reference.py --check

format: $(INSTALLED)
	$(BIN)/ruff check --fix-only
	$(BIN)/ruff format

generated: stubs
	$(BIN)/python scripts/generate_command_reference.py

stubs: $(INSTALLED)
	$(BIN)/python scripts/generate_stubs.py

clean:
	rm -rf .venv build dist .mypy_cache .ruff_cache .pytest_cache .import_linter_cache .hypothesis

$(INSTALLED): pyproject.toml constraints.txt
	$(PYTHON) -m venv .venv
	$(BIN)/python -m pip install --quiet --disable-pip-version-check -c constraints.txt -e '.[dev]'
	$(BIN)/python -m compileall -q indexer client server cli
	touch $@
