PYTHON ?= python3
BIN := .venv/bin
PIP := $(BIN)/pip install --quiet --disable-pip-version-check --constraint constraints.txt
EARMARK_HOME ?= .demo

.PHONY: demo install test lint bench

demo: .venv/.runtime
	EARMARK_HOME="$(EARMARK_HOME)" $(BIN)/earmark demo $(if $(PORT),--port $(PORT))

install: .venv/.development

# Three processes suit two cores, as the browser tests mostly wait for sound to play.
test: install node_modules
	$(BIN)/python -m tests.browser
	$(BIN)/pytest --numprocesses 3 --dist loadfile --no-loadscope-reorder

lint: install node_modules
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports
	npx --no eslint .

# make bench TOPICS="upload answers" runs some of them.
bench: install
	$(BIN)/python -m tests.browser
	$(BIN)/python -m benchmarks $(TOPICS)

$(BIN)/pip:
	$(PYTHON) -m venv .venv

.venv/.runtime: pyproject.toml constraints.txt | $(BIN)/pip
	@echo "Installing Earmark into .venv"
	$(PIP) --editable .
	@touch $@

.venv/.development: pyproject.toml constraints.txt | $(BIN)/pip
	@echo "Installing Earmark and its test tools into .venv"
	$(PIP) --editable '.[dev]'
	@touch $@ .venv/.runtime

# Without Node.js, the accessibility tests are skipped and named.
node_modules: package-lock.json
	@if command -v npm >/dev/null; then npm ci --silent && touch $@; else echo "npm is not installed"; fi
