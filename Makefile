PYTHON ?= python3
BIN := .venv/bin
# The tests start hundreds of processes, which would each compile every module again.
unexport PYTHONDONTWRITEBYTECODE
# Many tests wait for a server, so there is one more process than two cores would take.
# The slow tests come first, and are handed out one at a time.
PARALLEL := --numprocesses 3 --maxschedchunk 1

.PHONY: run test test-quick test-postgres test-install lint bench settings pictures constraints

# Start the web server and a worker. Pass options as ARGS="--port 8080".
run: .venv/installed
	@exec $(BIN)/fuzzyweb serve $(ARGS)

test: .venv/installed-dev
	$(BIN)/pytest $(PARALLEL) $(ARGS)

# A first look at a change: one case of each test that needs no server, browser or long fit.
test-quick: .venv/installed-dev
	$(BIN)/pytest --numprocesses 2 --quick $(ARGS)

# The tests of the pages and the API again, on a temporary PostgreSQL.
test-postgres: .venv/installed-dev
	$(BIN)/python -m tests.on_postgres $(PARALLEL) $(ARGS)

# Install in empty environments: from a wheel, from git, and with the oldest dependencies allowed.
# Resolve the pins for every supported Python and platform.
test-install: .venv/installed-dev
	$(BIN)/pytest $(PARALLEL) tests/installing.py $(ARGS)

lint: .venv/installed-dev
	$(BIN)/ruff check
	$(BIN)/ruff format --check
	$(BIN)/mypy
	$(BIN)/lint-imports

# Run every benchmark, or those named in ARGS.
bench: .venv/installed-dev
	$(BIN)/python -m benchmarks $(ARGS)

# Write the settings reference from the methods' settings classes.
settings: .venv/installed
	$(BIN)/python docs/generate_settings.py > docs/settings.md

# Take the manual's screenshots again.
pictures: .venv/installed-dev
	$(BIN)/python -m docs.take_pictures

# Pin the newest versions that pyproject.toml allows on the oldest Python.
constraints: .venv/installed-dev
	$(BIN)/uv pip compile pyproject.toml --extra dev --upgrade --quiet --python-version 3.11.0 \
		--no-header --no-annotate --output-file constraints.txt

$(BIN)/pip:
	@$(PYTHON) -c 'import sys; sys.exit(not (3, 11) <= sys.version_info < (3, 15))' \
		|| { echo 'fuzzyweb needs Python 3.11 to 3.14: try make PYTHON=python3.11'; exit 1; }
	$(PYTHON) -m venv .venv

.venv/installed: pyproject.toml constraints.txt | $(BIN)/pip
	$(BIN)/pip install --disable-pip-version-check --constraint constraints.txt --editable .
	@touch $@

.venv/installed-dev: pyproject.toml constraints.txt | $(BIN)/pip
	$(BIN)/pip install --disable-pip-version-check --constraint constraints.txt --editable '.[dev]'
	@touch $@ .venv/installed
