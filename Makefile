PYTHON ?= python3
BIN := .venv/bin
INSTALL := $(BIN)/python -m pip install --quiet

.PHONY: demo test lint verify bench accuracy

demo: .venv/.product
	$(BIN)/swarmdx demo

test: .venv/.dev
	$(BIN)/pytest -n auto

lint: .venv/.dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

# Long simulations, fuzzing and the full reproductions.
verify: .venv/.dev
	$(BIN)/pytest -m slow -rP

bench: .venv/.peers
	$(BIN)/python benchmarks/speed.py

accuracy: .venv/.product
	$(BIN)/python benchmarks/accuracy.py

$(BIN)/python:
	$(PYTHON) -m venv .venv

.venv/.product: pyproject.toml | $(BIN)/python
	$(INSTALL) --editable .
	touch $@

.venv/.dev: pyproject.toml | $(BIN)/python
	$(INSTALL) --editable ".[dev]"
	touch $@

# mealpy pins an old NumPy that it does not need. scikit-learn-intelex exists for x86 only.
.venv/.peers: .venv/.product
	$(INSTALL) optuna "scikit-learn-intelex; platform_machine == 'x86_64' and sys_platform == 'linux'"
	$(INSTALL) --no-deps mealpy
	touch $@
