PYTHON ?= python3
BIN := .venv/bin
INSTALLED := .venv/.installed
CATALOGUE := classifier_site/locale/pt_BR/LC_MESSAGES/django
# Other ways of distributing would reorder the tests: those that empty the database must follow those that do not.
PARALLEL := --numprocesses 2 --dist load
# Locks, full-text search, erasure and backups differ between the databases.
ENGINE_TESTS := tests/backup tests/core/auditing tests/core/test_jobs.py tests/documents/search \
	tests/documents/deletion/test_erasing.py tests/documents/retention/disposal/test_no_trace.py \
	tests/documents/test_intake.py tests/documents/test_api.py tests/documents/handover/test_races.py \
	tests/core/test_locks.py tests/documents/test_contention.py tests/documents/retention/holds/test_standing.py
# What `make check` runs: the main path and a sample of every part, with no server, browser or training.
QUICK_TESTS := tests/test_docs.py tests/test_glossary.py tests/test_translations.py tests/test_dependencies.py \
	tests/core/test_jobs.py tests/core/test_moved.py tests/core/test_tables.py tests/core/views \
	tests/backup/test_verify.py tests/units/test_gate.py tests/models_registry/layout \
	$(addprefix tests/documents/,test_api.py test_intake.py test_review.py test_queue.py privacy views inflow \
		taxonomy bundles webhooks reading/test_document.py search/test_index.py deletion/test_bin.py \
		fields/extraction fields/test_knowledge.py handover/test_feed.py mail/test_parsing.py \
		retention/test_decisions.py retention/schedule retention/custody/test_terms.py)

TRIAGEM_SHARED_DATA ?= $(abspath $(wildcard ../shared/data))
export TRIAGEM_SHARED_DATA

.PHONY: run demo install check test test-long test-postgres tools lint messages requirements screenshots

# Options go in ARGS: make run ARGS="--port 8080"
run: install
	@$(BIN)/triagem serve $(ARGS)

demo: install
	@$(BIN)/triagem demo $(ARGS)

install: $(INSTALLED) $(CATALOGUE).mo

check: lint
	$(BIN)/pytest --quiet $(PARALLEL) -m "not long" $(QUICK_TESTS)

# With ARGS, only those tests run: make test ARGS=tests/core
test: lint
	$(BIN)/pytest $(or $(ARGS),$(PARALLEL) -m "not long")
	$(if $(ARGS),,$(BIN)/python -m tests.on_postgres $(PARALLEL) -m "django_db and not long" $(ENGINE_TESTS))

test-long: install
	$(BIN)/pytest $(PARALLEL) -m long
	$(BIN)/python -m tests.on_postgres -m "django_db and long" $(ENGINE_TESTS)

# Every test, also those of real processes and of the browser.
test-postgres: install
	$(BIN)/python -m tests.on_postgres $(or $(ARGS),$(PARALLEL))

# An S3 server and Docker Compose for the tests, from conda-forge. Needs micromamba.
tools: .tools/bin/minio

.tools/bin/minio:
	micromamba create --yes --quiet --prefix "$(CURDIR)/.tools" --override-channels --channel conda-forge \
		minio-server docker-compose

lint: install
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

# Needs gettext. Its guesses (fuzzy entries) are emptied, and the date is dropped so that a rerun changes nothing.
messages: $(INSTALLED)
	$(BIN)/python -m django makemessages --settings tests.settings --locale pt_BR \
		--no-location --no-wrap --no-obsolete --ignore tests --ignore build --ignore data
	msgattrib --clear-fuzzy --empty --clear-previous --no-wrap $(CATALOGUE).po --output-file $(CATALOGUE).new
	grep -v '^"POT-Creation-Date:' $(CATALOGUE).new > $(CATALOGUE).po
	@rm $(CATALOGUE).new

# Keeps the pins that still fit; ARGS=--upgrade moves them all.
requirements: | $(BIN)/pip
	@test -x $(BIN)/uv || $(BIN)/python -m pip install --quiet uv
	$(BIN)/uv pip compile pyproject.toml --all-extras --universal --python-version 3.11 \
		--no-header --quiet --output-file requirements.txt $(ARGS)

$(INSTALLED): pyproject.toml requirements.txt | $(BIN)/pip
	@echo "Installing into .venv. The first time takes a few minutes."
	$(BIN)/python -m pip install --quiet --requirement requirements.txt || { \
		echo "If a library failed to compile: ready-made ones exist for Python 3.11 to 3.14, and not for Intel Macs." >&2; \
		echo "This is $$($(BIN)/python --version) on $$(uname -sm). See docs/operator/deployment.md." >&2; \
		exit 1; }
	$(BIN)/python -m pip install --quiet --no-deps --editable .
	@$(BIN)/python -m django shell --settings tests.settings --verbosity 0 --no-imports --command \
		'from documents.retention.modelling.readiness import why_no_tensorflow as why; why() and print(why())'
	@touch $@

# Installing runs hatch_build.py, which compiles the catalogue.
$(CATALOGUE).mo: $(CATALOGUE).po | $(INSTALLED)
	$(BIN)/python -m pip install --quiet --no-deps --editable .

# The target is pip because a failed `venv` leaves a python behind, which would pass for a finished one.
$(BIN)/pip:
	@$(PYTHON) -c 'import sys; sys.exit(sys.version_info < (3, 11))' 2>/dev/null || { \
		echo "Triagem needs Python 3.11 or later. $(PYTHON) gives: $$($(PYTHON) --version 2>&1)" >&2; \
		echo "Name another one, for example: make $(or $(MAKECMDGOALS),run) PYTHON=python3.12" >&2; \
		exit 1; }
	$(PYTHON) -m venv .venv

# Retakes the pictures in docs/images from a fresh demo. Needs Chromium.
screenshots: install
	$(BIN)/python -m docs.screenshots
