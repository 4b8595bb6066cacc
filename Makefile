PYTHON ?= python3
BIN := .venv/bin
# Tests start many processes, which should share their bytecode. The workers already fill the cores.
IN_PARALLEL := PYTHONDONTWRITEBYTECODE= OPENBLAS_NUM_THREADS=1 $(BIN)/pytest \
	--numprocesses=auto --maxprocesses=4 --dist=loadfile --no-loadscope-reorder

.PHONY: demo studio test test-long test-extras test-bounds lint schema scorer

demo: .venv/has-core
	$(BIN)/sayagain train trains -o out

studio: .venv/has-core
	mkdir -p out && cd out && ../$(BIN)/sayagain studio

test: .venv/has-dev
	$(IN_PARALLEL) -m "not extras and not long"

test-long: .venv/has-dev
	$(IN_PARALLEL) -m "not extras and long"

test-extras: .venv/has-extras
	$(BIN)/pytest -m extras

# Compiled kernels do not check their indices unless asked to.
test-bounds: .venv/has-dev
	NUMBA_BOUNDSCHECK=1 $(BIN)/pytest -m "not extras" tests/dialog tests/simulation

lint: .venv/has-dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

schema: .venv/has-core
	$(BIN)/python -m sayagain.task.editor_schema > docs/task.schema.json

scorer: .venv/has-core
	$(BIN)/python -m sayagain.learning.pretraining

$(BIN)/pip:
	@$(PYTHON) -c 'import sys; sys.exit(sys.version_info < (3, 11) and "Python 3.11 or later is needed: make PYTHON=python3.11")'
	$(PYTHON) -m venv .venv

.venv/has-core: pyproject.toml | $(BIN)/pip
	$(BIN)/pip install --quiet -e .
	touch $@

.venv/has-dev: pyproject.toml | $(BIN)/pip
	$(BIN)/pip install --quiet -e ".[dev]"
	touch $@

.venv/has-extras: .venv/has-dev
	$(BIN)/pip install --quiet -e ".[dev,pipecat,livekit,speech,cluster]"
	touch $@
