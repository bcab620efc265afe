# `make results` runs the pipeline and `make test` the tests. Each builds .venv on first use.
# Pass options to Snakemake or pytest in ARGS: make results ARGS="--config scale=smoke"

CORES ?= all
IS_RECENT := import sys; sys.exit(sys.version_info < (3, 11))
PYTHON ?= $(shell for python in python3 python3.13 python3.12 python3.11; do \
	$$python -c '$(IS_RECENT)' 2>/dev/null && echo $$python && break; done)

VENV := .venv/bin/python
INSTALL := $(VENV) -m pip install --quiet --disable-pip-version-check \
	--constraint requirements.lock --editable
INSTALLED := .venv/.installed

.PHONY: results test bench lint lock

results: $(INSTALLED)
	$(VENV) -m snakemake --cores $(CORES) $(ARGS)

test: $(INSTALLED)
	$(VENV) -m pytest --numprocesses auto --dist loadfile --no-loadscope-reorder $(ARGS)

bench: $(INSTALLED)
	$(INSTALL) ".[bench]"
	$(VENV) -m benchmarks $(ARGS)

lint: $(INSTALLED)
	$(VENV) -m ruff check .
	$(VENV) -m ruff format --check .
	.venv/bin/snakefmt --check Snakefile workflow
	$(VENV) -m mypy

# For maintainers, after a change of dependencies. Needs uv.
lock:
	uv pip compile pyproject.toml --all-extras --universal --python-version 3.11 \
		--no-header --no-annotate --quiet --output-file requirements.lock

$(INSTALLED): pyproject.toml requirements.lock
	$(if $(PYTHON),,$(error graphfill needs Python 3.11 or newer. Name one: make PYTHON=/path/to/python))
	"$(PYTHON)" -m venv .venv
	$(INSTALL) ".[dev]"
	touch $@
