PYTHON ?= python3
VENV ?= .venv
BIN := $(abspath $(VENV))/$(if $(filter Windows_NT,$(OS)),Scripts,bin)
export PYO3_PYTHON := $(BIN)/python

.PHONY: install demo test lint

$(VENV)/installed: pyproject.toml
	$(PYTHON) -m venv $(VENV)
	$(BIN)/python -m pip install --quiet --upgrade pip maturin
	PATH="$(BIN):$$PATH" MATURIN_PEP517_ARGS="--profile quick" $(BIN)/python -m pip install --quiet --no-build-isolation --editable ".[dev]"
	touch $@

install: $(VENV)/installed
	VIRTUAL_ENV=$(abspath $(VENV)) $(BIN)/maturin develop --quiet --skip-install --profile quick

demo: install
	mkdir -p demo-output
	$(BIN)/strudel build examples/demo.txt -o demo-output/demo.strudel
	$(BIN)/strudel describe -m demo-output/demo.strudel --top 6 tiger penguin banana hammer
	$(BIN)/strudel report -m demo-output/demo.strudel -o demo-output/demo.html

test: install
	cargo test --quiet --profile quick -p strudel-core
	$(BIN)/python -m pytest

lint: install
	cargo fmt --check
	cargo clippy --quiet --profile quick --all-targets -- -D warnings
	$(BIN)/ruff format --check
	$(BIN)/ruff check
	$(BIN)/mypy
	$(BIN)/python -m mypy.stubtest strudel._core
