PYTHON ?= python3
BIN := .venv/bin
INSTALL := $(BIN)/python -m pip install --quiet --disable-pip-version-check --constraint constraints.txt

.PHONY: demo test lint generate wheel-check fuzz planted bench constraints

demo: .venv/.has-core
	$(BIN)/mtp validate fixtures/mtp_fixtures/mock_manifest.json
	$(BIN)/mtp report fixtures/mtp_fixtures/mock_manifest.json --output build/demo
	cd fixtures/mtp_fixtures/meeting && "$(CURDIR)/$(BIN)/mtp" score ref.stm zoom.vtt otter.txt

test: demo .venv/.has-test
	$(BIN)/python -m pytest -q

lint: .venv/.has-dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports
	$(BIN)/python -m contracts.generator --check

generate: .venv/.has-dev
	$(BIN)/python -m contracts.generator

wheel-check:
	PYTHON=$(PYTHON) bash .ci/wheel-check

fuzz: .venv/.has-test
	$(BIN)/python -m pytest -q fuzz --hypothesis-profile=long

planted: .venv/.has-test
	$(BIN)/python -m fuzz.planted

bench: .venv/.has-bench
	$(BIN)/python -m tests.benchmarks $(SUITES)

# Needs uv. Unlike a lock file, this names no download host.
constraints:
	uv pip compile pyproject.toml --all-extras --universal --python-version 3.11 --no-header --no-annotate \
		--quiet --output-file constraints.txt

$(BIN)/python:
	$(PYTHON) -c 'import sys; sys.exit(sys.version_info < (3, 11) and "mtp needs Python 3.11 or later: set PYTHON")'
	$(PYTHON) -m venv .venv

.venv/.has-core: pyproject.toml constraints.txt | $(BIN)/python
	$(INSTALL) --editable .
	@touch $@

.venv/.has-%: pyproject.toml constraints.txt | $(BIN)/python
	$(INSTALL) --editable '.[$*]'
	@touch $@
