# Needs only Python 3.11 or later, make and git. Everything else installs under .tools/ and .venv/.
PYTHON ?= python3
UV_VERSION := 0.13.15
UV := .tools/uv/bin/uv
VENV := .venv/.installed
BIN := .venv/bin
COMPILE := $(BIN)/python -m compileall -q layers/core/cisift # as installing a wheel would
SAMPLE := build/shop-e2e.tar.gz
ARCHIVE ?= $(SAMPLE)

export AWS_EC2_METADATA_DISABLED := true
export SAM_CLI_TELEMETRY := 0

.PHONY: help run demo test lint format bench
.DEFAULT_GOAL := help

help: ## List the targets
	@grep -hE '^[a-z-]+:.*## ' $(MAKEFILE_LIST) | sed -E 's/:.*## /\t/' | expand -t 14

run: .venv/.runnable $(SAMPLE) ## Send the sample, or ARCHIVE=path, through the pipeline on embedded AWS
	@$(BIN)/cisift run "$(ARCHIVE)"

demo: $(VENV) ## Play an invented team's two weeks: print its chat, and write build/overview.html
	@$(BIN)/python -m tests.story

test: lint ## Run the checks and the tests
	$(BIN)/pytest -q -n 2 --dist worksteal

lint: $(VENV) ## Run ruff, mypy and import-linter
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

format: $(VENV) ## Format the code
	$(BIN)/ruff check --fix-only .
	$(BIN)/ruff format .

bench: $(VENV) ## Measure speed and memory beside orjson, Drain3 and jq
	$(UV) sync --quiet --locked --inexact --all-extras --group bench
	@$(COMPILE)
	$(BIN)/python -m benchmarks

$(UV):
	$(PYTHON) -m venv .tools/uv
	.tools/uv/bin/pip install --quiet --disable-pip-version-check uv==$(UV_VERSION)

.venv/.runnable: pyproject.toml uv.lock | $(UV)
	$(UV) sync --quiet --locked --inexact --python $(PYTHON) --extra local --no-default-groups
	@$(COMPILE) && touch $@

$(VENV): pyproject.toml uv.lock | $(UV)
	$(UV) sync --quiet --locked --inexact --python $(PYTHON) --all-extras --group train
	@$(COMPILE) && touch $@

$(SAMPLE): $(wildcard samples/shop-e2e/* samples/shop-e2e/*/* samples/shop-e2e/*/*/*) | .venv/.runnable
	@mkdir -p $(@D)
	@cd samples && ../$(BIN)/python -m tarfile --create ../$@ shop-e2e

include aws.mk
