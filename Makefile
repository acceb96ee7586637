PYTHON ?= python3
BIN := .venv/bin

.PHONY: demo test lint

demo: .venv/core
	$(BIN)/symbio abduce --pathway ecoli_glycolysis

test: .venv/all
	OMP_NUM_THREADS=1 OPENBLAS_NUM_THREADS=1 $(BIN)/pytest -q -n auto --maxprocesses 4

lint: .venv/all
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy

$(BIN)/python:
	$(PYTHON) -m venv .venv

.venv/core: pyproject.toml | $(BIN)/python
	$(BIN)/pip install -q -e .
	touch $@

# The CPU build of torch is several GB smaller. Where pip knows of none, the extra brings the usual build.
.venv/all: pyproject.toml | $(BIN)/python
	$(BIN)/pip install -q 'torch==2.13.0+cpu' 2>/dev/null || echo "pip has no CPU-only torch here; taking the usual build"
	$(BIN)/pip install -q -e '.[gnn,fetch,antimony,cluster,test]'
	touch $@
