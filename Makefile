PYTHON ?= python3
BIN := .venv/bin
INSTALL := $(BIN)/pip install --quiet --disable-pip-version-check --constraint constraints.txt --editable

.PHONY: demo test images lint lock

demo: .venv/.product
	$(BIN)/nearword demo $(if $(CORPUS),"$(CORPUS)")

# More workers than cores, since many tests only wait for a server.
test: .venv/.dev
	$(BIN)/pytest --numprocesses 3 --dist loadfile

# As root, with Buildah and docker-compose. BASE=IMAGE replaces the base image.
images: .venv/.dev
	BASE="$(BASE)" $(BIN)/pytest tests/production/images.py

lint: .venv/.dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

lock: .venv/.dev
	$(BIN)/uv pip compile --quiet --universal --python-version 3.11 --all-extras --no-header --no-annotate \
		pyproject.toml --output-file constraints.txt

$(BIN)/pip:
	$(PYTHON) -m venv .venv

.venv/.product: pyproject.toml constraints.txt | $(BIN)/pip
	$(INSTALL) .
	touch $@

.venv/.dev: pyproject.toml constraints.txt | $(BIN)/pip
	$(INSTALL) '.[dev]'
	touch $@
