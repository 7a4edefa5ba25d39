PYTHON ?= python3
BIN := .venv/bin
PIP := $(BIN)/python -m pip install --quiet --constraint constraints.txt

.PHONY: demo test lint

demo: .venv/.pipeline
	@$(BIN)/kie extract examples/note.txt --format table

test: .venv/.dev .venv/.pipeline
	$(BIN)/python -m pytest

lint: .venv/.dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy

$(BIN)/python:
	$(PYTHON) -m venv .venv

.venv/.library: pyproject.toml constraints.txt | $(BIN)/python
	$(PIP) --editable .
	@touch $@

.venv/.dev: .venv/.library
	$(PIP) --editable ".[dev]"
	@touch $@

.venv/.pipeline: .venv/.library $(wildcard spacy_kie/pipelines/en_kie_clinical/* spacy_kie/runtime/*.py)
	$(BIN)/kie install
	@touch $@
