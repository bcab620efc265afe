# `make results` runs the pipeline and `make test` the tests. Each builds .venv on first use.
# `make docs` builds the manual as a site, in build/docs.
# Pass options to Snakemake or pytest in ARGS: make results ARGS="--config scale=smoke"

CORES ?= all
# Some of the pinned packages have no wheels for a newer Python.
IS_SUPPORTED := import sys; sys.exit(not (3, 11) <= sys.version_info[:2] <= (3, 13))
NEEDS := graphfill needs Python 3.11, 3.12 or 3.13
PYTHON ?= $(shell for python in python3 python3.13 python3.12 python3.11; do \
	$$python -c '$(IS_SUPPORTED)' 2>/dev/null && echo $$python && break; done)

VENV := .venv/bin/python
INSTALL := $(VENV) -m pip install --quiet --disable-pip-version-check \
	--constraint requirements.lock --editable
INSTALLED := .venv/.installed
DEV_INSTALLED := .venv/.installed-dev
DOCS_INSTALLED := .venv/.installed-docs

.PHONY: results test docs bench lint lock

results: $(INSTALLED)
	$(VENV) -m snakemake --cores $(CORES) $(ARGS)

test: $(DEV_INSTALLED)
	$(VENV) -m pytest --numprocesses auto --dist loadfile --no-loadscope-reorder $(ARGS)

docs: $(DOCS_INSTALLED)
	rm -rf build/docs
	$(VENV) -m sphinx --quiet --fail-on-warning docs build/docs $(ARGS)
	@echo "Open build/docs/index.html in a browser."

bench: $(DEV_INSTALLED)
	$(INSTALL) ".[bench]"
	$(VENV) -m benchmarks $(ARGS)

lint: $(DEV_INSTALLED)
	$(VENV) -m ruff check .
	$(VENV) -m ruff format --check .
	.venv/bin/snakefmt --check Snakefile workflow
	$(VENV) -m mypy

# For maintainers, after a change of dependencies. Needs uv.
lock:
	uv pip compile pyproject.toml --all-extras --universal --python-version 3.11 \
		--no-header --no-annotate --quiet --output-file requirements.lock

$(INSTALLED): pyproject.toml requirements.lock
	$(if $(PYTHON),,$(error $(NEEDS). Install one, or name it: make PYTHON=/path/to/python))
	"$(PYTHON)" -m venv .venv
	@$(VENV) -c '$(IS_SUPPORTED)' || \
		{ echo "$(NEEDS), but .venv has another. Delete .venv, and run make with one." >&2; exit 1; }
	$(INSTALL) .
	touch $@

$(DEV_INSTALLED): $(INSTALLED)
	$(INSTALL) ".[dev]"
	touch $@

$(DOCS_INSTALLED): $(INSTALLED)
	$(INSTALL) ".[docs]"
	touch $@
