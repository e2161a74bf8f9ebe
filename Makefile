# Each target sets up what it needs in .venv.
PYTHON ?= python3
BIN := .venv/bin
INSTALL := $(BIN)/uv pip install --quiet --compile-bytecode
PYTEST := -m pytest -q --numprocesses auto --maxprocesses 4 --dist loadfile

.PHONY: demo test test-oldest lint docs bench quality

demo: .venv/.core
	@$(BIN)/rankmi select sample_data/countries.csv -k 5

test: .venv/.test
	$(BIN)/python $(PYTEST)

test-oldest: .venv/.core
	$(BIN)/uv venv --quiet --allow-existing --python $(PYTHON) .venv-oldest
	$(INSTALL) --python .venv-oldest --resolution lowest-direct --editable ".[all]" --group test
	.venv-oldest/bin/python $(PYTEST) $(TESTS)

lint: .venv/.lint
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/python scripts/check_docstrings.py

# The site opens from docs/_build/index.html. Building it runs the examples, and fails on any warning.
docs: .venv/.docs
	$(BIN)/sphinx-build --quiet --fail-on-warning docs docs/_build

# One part alone: make bench PARTS=reading
bench: .venv/.bench
	$(BIN)/python benchmarks/bench.py $(PARTS)

# DATA is a folder of published tables; docs/accuracy.md says which.
DATA ?= ../shared/data
quality: .venv/.bench
	$(BIN)/python benchmarks/quality.py --data $(DATA) $(PARTS)

.venv/.core: pyproject.toml
	$(PYTHON) -m venv .venv
	$(BIN)/pip install --quiet --disable-pip-version-check uv
	$(INSTALL) --python .venv --editable .
	@touch $@

.venv/.test .venv/.lint .venv/.docs .venv/.bench: .venv/.%: .venv/.core
	$(INSTALL) --python .venv --editable ".[all]" --group $*
	@touch $@
