# A class can fix every version: make lab PINS=constraints.txt
PYTHON ?= python3
INSTALL = -m pip install --quiet $(if $(PINS),--constraint $(PINS)) --editable
BIN = .venv/bin
# With GPCORE_DATA set nothing is downloaded, so tests and benchmarks stay off the network.
OFFLINE = GPCORE_DATA="$(or $(GPCORE_DATA),$(CURDIR)/data)"

.PHONY: lab check update test notebooks site wheels bench bench-all

lab: .venv/workbook
	$(BIN)/gpcore start

check update: .venv/workbook
	$(BIN)/gpcore $@ work

# One BLAS thread each, since pytest runs a process per core. Python must keep its compiled
# files, or each kernel compiles again. In their own order the short files come last, and even out.
test: .venv/test .venv/widgets7/ready
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(OFFLINE) OPENBLAS_NUM_THREADS=1 PYTHONDONTWRITEBYTECODE= $(BIN)/pytest --nbval \
		--numprocesses auto --maxprocesses 4 --dist loadfile --no-loadscope-reorder

notebooks: .venv/test
	$(OFFLINE) $(BIN)/python -m tools.execute notebooks/*.ipynb

site: .venv-site/ready
	.venv-site/bin/python -m tools.book

wheels: .venv-uv/ready
	.venv-uv/bin/python -m tools.wheels

bench: .venv-peers/ready
	$(OFFLINE) .venv-peers/bin/python -m benchmarks.compare $(ONLY)
	$(if $(ONLY),,$(OFFLINE) .venv-peers/bin/python -m benchmarks.footprint)

bench-all: bench .venv/test
	for name in few_rows learning forecasts series suggestions classification; do \
		$(OFFLINE) .venv-peers/bin/python -m benchmarks.$$name || exit 1; done
	for name in accuracy large notebooks explorers marking tutor tables; do \
		$(OFFLINE) $(BIN)/python -m benchmarks.$$name || exit 1; done

# A venv whose making failed has a python and no pip, so pip is what shows that one is whole.
%/bin/pip:
	@$(PYTHON) -c 'import sys; sys.version_info >= (3, 11) or sys.exit("Python 3.11 or later is needed. Name one: make PYTHON=python3.12")'
	$(PYTHON) -m venv --clear $*
.PRECIOUS: %/bin/pip

.venv/workbook: pyproject.toml $(PINS) | $(BIN)/pip
	$(BIN)/python $(INSTALL) .
	touch $@

.venv/test: pyproject.toml $(PINS) | $(BIN)/pip
	$(BIN)/python $(INSTALL) '.[test]'
	touch $@ .venv/workbook

# Colab's ipywidgets, beside the venv's own, for the browser tests.
.venv/widgets7/ready: tests/widgets7.txt | $(BIN)/pip
	rm -rf $(@D)
	$(BIN)/python -m pip install --quiet --no-deps --target $(@D) --requirement $<
	touch $@

# Each of the other extras has a venv to itself.
.venv-%/ready: pyproject.toml | .venv-%/bin/pip
	$(@D)/bin/python $(INSTALL) '.[$*]'
	touch $@

.venv-uv/ready: | .venv-uv/bin/pip
	$(@D)/bin/python -m pip install --quiet uv
	touch $@
