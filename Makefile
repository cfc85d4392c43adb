PYTHON ?= python3
ENGINES ?= mariadb trino
BIN := .venv/bin

.PHONY: run test test-engines lint bench

run: .venv/installed
	$(BIN)/streamlit run app.py $(FLAGS)

test: .venv/installed-dev
	$(BIN)/pytest

# Needs mariadbd and trino-server on PATH: see docs/databases.md.
test-engines: .venv/installed-dev
	ENGINES="$(ENGINES)" $(BIN)/pytest tests/database
	$(if $(filter trino,$(ENGINES)),$(BIN)/python -m benchmarks trino)

lint: .venv/installed-dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy

bench: .venv/installed-dev .venv-peers/installed
	$(BIN)/python -m benchmarks $(PARTS)

.venv/installed: requirements.txt
	$(PYTHON) -m venv .venv
	$(BIN)/python -m pip install --quiet -r requirements.txt
	touch $@

.venv/installed-dev: requirements-dev.txt .venv/installed
	$(BIN)/python -m pip install --quiet -r requirements-dev.txt
	touch $@

# lifelines needs an older pandas, so the peers get an environment of their own.
.venv-peers/installed: benchmarks/peers/requirements.txt
	$(PYTHON) -m venv .venv-peers
	.venv-peers/bin/python -m pip install --quiet -r $<
	touch $@
