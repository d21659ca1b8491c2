# uv finds the Python of .python-version, or fetches it. If uv is missing, it goes into .uv.
UV := $(or $(shell command -v uv),.uv/bin/uv)
BIN = .venv/bin
# Where Python may not write bytecode itself, each command would spend a second on compiling.
COMPILE = $(BIN)/python -m compileall -q morph/ morph/pipelines/ morph/schemas/
KERNEL_TESTS = $(addprefix tests/,arrays lexicon tokenizer context text test_analyzer.py \
	bundling/test_models.py training/test_variants.py pipelines/parquet pipelines/readers)

.PHONY: demo test lint check-wheel

demo: .venv/installed
	$(BIN)/morph annotate docs/sample/fi.txt --model fi --output out --overwrite
	$(BIN)/morph show out --sentences 1

test: .venv/installed-dev
	$(BIN)/pytest --numprocesses auto --dist loadfile
	NUMBA_OPT=0 $(BIN)/pytest -p tests.checked_kernels -k "not 100_mb and not heavy" $(KERNEL_TESTS)

lint: .venv/installed-dev
	$(BIN)/ruff check . .ci/check_wheel
	$(BIN)/ruff format --check . .ci/check_wheel
	$(BIN)/mypy
	$(BIN)/lint-imports

check-wheel: .venv/installed-dev
	$(BIN)/python .ci/check_wheel $(UV)

.uv/bin/uv:
	python3 -m venv .uv
	.uv/bin/pip install --quiet uv

.venv/python: .python-version | $(UV)
	$(UV) venv --quiet --clear .venv
	touch $@

.venv/installed: pyproject.toml .venv/python
	$(UV) pip install --quiet --python .venv --compile-bytecode --editable .
	$(COMPILE)
	touch $@

.venv/installed-dev: pyproject.toml .venv/python
	$(UV) pip install --quiet --python .venv --compile-bytecode --editable '.[dev]'
	$(COMPILE)
	touch $@ .venv/installed
