PYTHON ?= python3
CORES ?= 2
BIN := $(CURDIR)/.venv/bin
export PATH := $(BIN):$(PATH)

.PHONY: install demo test lint

install: .venv/installed

.venv/installed: requirements.lock pyproject.toml
	$(PYTHON) -m venv .venv
	"$(BIN)/pip" install --quiet --requirement requirements.lock
	"$(BIN)/pip" install --quiet --no-deps --editable .
	touch $@

demo: install
	"$(BIN)/snakemake" --cores $(CORES) demo

test: install
	"$(BIN)/pytest" --numprocesses $(CORES)

lint: install
	"$(BIN)/ruff" check .
	"$(BIN)/ruff" format --check .
	"$(BIN)/mypy"
