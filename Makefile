PYTHON ?= python3
INPUT ?= examples
STORE ?= $(notdir $(patsubst %/,%,$(INPUT))).store

BIN := .venv/bin
# A strict editable install links each file, so it is redone when a source folder gains or loses one.
FOLDERS := $(shell find core corpus models analysis pipeline workers stream app -type d -not -name __pycache__)
INSTALL := $(BIN)/uv pip install --quiet --python $(BIN)/python --constraints constraints.txt \
	--reinstall-package setphrase --config-settings-package setphrase:editable_mode=strict --editable

.PHONY: run test lint bench kafka live constraints

run: .venv/.base
	$(BIN)/setphrase scan "$(INPUT)" -o "$(STORE)"

test: .venv/.test
	$(BIN)/python -m pytest -n 2 --dist loadfile --no-loadscope-reorder

lint: .venv/.test
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy --strict -p setphrase
	$(BIN)/lint-imports

# CORPORA is the `corpora` folder of nltk_data.
bench: .venv/.bench
	$(BIN)/python benchmarks/counting.py "$(CORPORA)"
	$(BIN)/python benchmarks/commands.py "$(CORPORA)"
	$(BIN)/python benchmarks/awkward.py "$(CORPORA)"
	$(BIN)/python benchmarks/embeddings.py map "$(CORPORA)"

kafka:
	deploy/kafka/run

live: .venv/.base
	$(BIN)/python deploy/kafka/live_demo.py

constraints: $(BIN)/uv
	$(BIN)/uv pip compile --quiet --universal --python-version 3.11 --all-extras --no-header \
		--no-annotate pyproject.toml --output-file constraints.txt

$(BIN)/uv:
	$(PYTHON) -m venv .venv
	$(BIN)/python -m pip install --quiet --disable-pip-version-check uv

.venv/.base: pyproject.toml constraints.txt $(FOLDERS) | $(BIN)/uv
	$(INSTALL) . --compile-bytecode
	$(BIN)/python -m compileall -q build
	touch $@

.venv/.%: pyproject.toml constraints.txt $(FOLDERS) | $(BIN)/uv
	$(INSTALL) ".[$*]" --compile-bytecode
	$(BIN)/python -m compileall -q build
	touch $@
