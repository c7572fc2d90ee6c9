PYTHON ?= python3
BIN := .venv/bin
INSTALLED := .venv/installed

.PHONY: demo test test-slow test-long lint extras benchmark reference requirements

demo: $(INSTALLED)
	$(BIN)/vrdjax demo

test: $(INSTALLED)
	$(BIN)/pytest --numprocesses 2 --dist loadfile

test-slow: $(INSTALLED)
	$(BIN)/pytest --numprocesses 2 -m slow

test-long: $(INSTALLED)
	$(BIN)/pytest -m long

# mypy follows folders, so it checks a tree laid out as the wheel is.
lint: $(INSTALLED)
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	rm -rf build/lint && mkdir -p build/lint && cp -r vrdjax build/lint
	cp -r configs data_prep build/lint/vrdjax
	cd build/lint && ../../$(BIN)/mypy --config-file ../../pyproject.toml --cache-dir ../../.mypy_cache vrdjax
	cd build/lint && ../../$(BIN)/lint-imports --config ../../pyproject.toml --no-cache

extras: $(INSTALLED)
	$(BIN)/pip install torch==2.13.0 -e '.[detector,benchmarks]'

benchmark: extras
	$(BIN)/python -m benchmarks

reference: $(INSTALLED)
	$(BIN)/python docs/reference.py > docs/api.md

requirements: $(INSTALLED)
	$(BIN)/uv pip compile pyproject.toml --universal --fork-strategy fewest --python-version 3.11 --no-annotate \
		--custom-compile-command 'make requirements' --quiet -o requirements.txt

$(INSTALLED): pyproject.toml requirements.txt
	test -x $(BIN)/pip || $(PYTHON) -m venv .venv
	$(BIN)/pip install --quiet uv
	$(BIN)/uv pip install --quiet --python $(BIN)/python --compile-bytecode -r requirements.txt -e '.[dev]'
	touch $@
