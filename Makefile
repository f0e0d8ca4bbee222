BIN := .venv/bin
READY := .venv/ready
UV := .tools/bin/uv
INSTALL := $(UV) pip install --quiet --python $(BIN)/python --compile-bytecode --constraints constraints.txt

.PHONY: demo test coverage lint bench study messages lock setup

demo: $(READY)
	$(BIN)/reporter build examples/decathlon/decathlon.csv examples/decathlon/spec.toml -o demo

test: setup
	$(BIN)/pytest -n auto --dist loadfile

coverage: setup
	$(BIN)/pytest -n auto --dist loadfile --cov

lint: $(READY)
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

# PEERS=directory times the baselines too.
bench: setup
	$(INSTALL) --group bench
	$(BIN)/python benchmarks/compare.py $(if $(PEERS),--peers "$(PEERS)")
	$(BIN)/python benchmarks/features.py

study: $(READY)
	$(BIN)/python benchmarks/retention_study.py $(if $(PEERS),--peers "$(PEERS)")
	$(BIN)/python benchmarks/change_study.py $(if $(PEERS),--peers "$(PEERS)")
	$(BIN)/python benchmarks/suspect_study.py
	$(BIN)/python benchmarks/selection_study.py
	$(BIN)/python benchmarks/structure_study.py

# Extracts the messages from the templates, and merges them into each catalog.
messages: $(READY)
	$(BIN)/pybabel --quiet extract --mapping-file pyproject.toml --add-comments Translators: --strip-comment-tags \
		--add-location file --omit-header --width 120 --output-file templates/locale/reporter.pot templates
	$(BIN)/pybabel --quiet update --domain reporter --input-file templates/locale/reporter.pot --width 120 \
		--output-dir templates/locale --ignore-obsolete --no-fuzzy-matching --ignore-pot-creation-date

# Pins the latest release of every library, for all platforms.
lock: $(UV)
	$(UV) pip compile --quiet --universal --upgrade --no-annotate --custom-compile-command "make lock" \
		--all-extras --group dev --group bench pyproject.toml --output-file constraints.txt

# The tests and the benchmarks use both PDF engines, and WeasyPrint needs Pango.
setup: $(READY)
	@sh scripts/ensure-pango.sh $(BIN)/python

# uv selects the interpreter that .python-version names.
$(READY): pyproject.toml constraints.txt .python-version | $(UV)
	$(UV) venv --quiet --clear $(if $(PYTHON),--python $(PYTHON)) .venv
	$(INSTALL) --group dev --editable ".[parquet,dask]"
	$(BIN)/python -m compileall -q reporter
	touch $@

$(UV):
	python3 -m venv .tools
	.tools/bin/python -m pip install --quiet uv
