# Building, deploying and running the stack. Included by the Makefile, which defines UV, VENV and BIN.
SAM_VERSION := 1.170.0
RUNTIME_CLIENT_VERSION := 4.2.3
MINISTACK_VERSION := 1.5.33
TRANSLATOR_VERSION := 1.115.0
PORT ?= 4566

# The SAM CLI pins its own dependencies, so it stays out of the project's lock.
SAM_TOOLS := .tools/sam/.installed-$(SAM_VERSION)
# Lambda's Python, which `sam build` needs on the PATH.
LAMBDA_PYTHON := .tools/lambda/.created
RUNTIME_CLIENT := .tools/lambda/.client-$(RUNTIME_CLIENT_VERSION)
MINISTACK := .tools/ministack/.installed-$(MINISTACK_VERSION)
BUILT := .aws-sam/build/template.yaml
# The first release, from which the check updates a stack. A checkout may have no history to take it from.
RELEASED := build/released/.aws-sam/build/template.yaml

WITH_SAM := PATH="$(CURDIR)/.tools/lambda/bin:$(CURDIR)/.tools/sam/bin:$$PATH" __SAM_CLI_APP_DIR="$(CURDIR)/.tools/sam"
# Every target but `deploy` runs without the user's AWS identity.
OFFLINE := env -u AWS_PROFILE -u AWS_DEFAULT_PROFILE -u AWS_SESSION_TOKEN $(WITH_SAM) \
	AWS_ACCESS_KEY_ID=local AWS_SECRET_ACCESS_KEY=local AWS_REGION=us-east-1 AWS_DEFAULT_REGION=us-east-1 \
	AWS_CONFIG_FILE=/dev/null AWS_SHARED_CREDENTIALS_FILE=/dev/null AWS_ENDPOINT_URL=http://127.0.0.1:$(PORT) \
	AWS_EC2_METADATA_DISABLED=true SAM_CLI_TELEMETRY=0

.PHONY: validate build deploy local invoke check-stack requirements

validate: $(SAM_TOOLS) ## Lint the template, as written and as SAM translates it
	@$(OFFLINE) sam validate --lint
	@$(OFFLINE) .tools/sam/bin/python scripts/lint_translated.py template.yaml

build: $(SAM_TOOLS) $(LAMBDA_PYTHON) ## Build the functions and the layer
	@$(OFFLINE) sam build

# The first time, SAM asks its questions and saves the answers in samconfig.toml. GUIDED=1 asks them again.
SAVED_REGION = $(shell sed -n '/^\[default.deploy/,/^\[/p' samconfig.toml | grep '^region')
ASKS = $(or $(GUIDED),$(if $(ARGS)$(SAVED_REGION),,yes))

deploy: $(BUILT) $(VENV) ## Build, then deploy to your AWS account; ARGS='...' goes to `sam deploy`
	@$(if $(ASKS),echo "If the stack exists: a different answer to WebhookUrl replaces what its secret holds." >&2)
	@env -u AWS_EC2_METADATA_DISABLED $(WITH_SAM) SAM_CLI_TELEMETRY=0 sam deploy $(if $(ASKS),--guided) $(ARGS)

local: $(VENV) ## Keep the embedded stack up, seeded with the sample, for commands and `sam local invoke`
	@$(OFFLINE) $(BIN)/python -m scripts.serve_for_sam --port $(PORT) samples/shop-e2e

ID_parse_archive := ParseFunction
ID_aggregate_findings := AggregateFunction
ID_post_summary := PostFunction

# SAM exits with 0 whatever the function did.
invoke: $(BUILT) ## Run FUNCTION=name in Docker with `sam local invoke`, against `make local`
	$(if $(ID_$(FUNCTION)),,$(error FUNCTION must be parse_archive, aggregate_findings or post_summary))
	@sed 's/:4566/:$(PORT)/' local-env.json > .aws-sam/local-env.json
	@answer=$$($(OFFLINE) sam local invoke $(ID_$(FUNCTION)) --env-vars .aws-sam/local-env.json \
		--event "$(or $(EVENT),events/$(FUNCTION).json)") && echo "$$answer" && \
	case "$$answer" in *errorMessage* | *itemIdentifier* | "") exit 1 ;; esac

check-stack: validate $(BUILT) $(RELEASED) $(VENV) $(RUNTIME_CLIENT) $(MINISTACK) ## Run sam local invoke and sam deploy on stand-ins
	@$(BIN)/python -m scripts.check_layer
	$(BIN)/pytest -q -n 2 --dist loadfile tests/sam

requirements: | $(UV) ## Export the layer's requirements after a change of uv.lock
	$(UV) export --quiet --frozen --no-default-groups --no-emit-project --no-header --no-annotate \
		--prune tqdm --prune awscrt --output-file layers/core/requirements.txt

$(BUILT): template.yaml $(shell find layers functions -type f -not -name '*.pyc') | $(SAM_TOOLS) $(LAMBDA_PYTHON)
	@$(OFFLINE) sam build

$(RELEASED): tests/sam/e816700.tar.xz | $(SAM_TOOLS) $(LAMBDA_PYTHON)
	@rm -rf build/released && $(PYTHON) -m tarfile --extract $< build/released
	@cd build/released && $(OFFLINE) sam build

$(SAM_TOOLS): | $(UV)
	$(UV) venv --quiet --clear --python $(PYTHON) .tools/sam
	$(UV) pip install --quiet --python .tools/sam aws-sam-cli==$(SAM_VERSION)
	@# The version is pinned, so SAM need not look for a newer one.
	@echo '{"lastVersionCheck": 9999999999, "telemetryEnabled": false}' > .tools/sam/metadata.json
	@touch $@

# uv takes an installed Python 3.13, or else downloads one. pyenv's shim fails unless that version is selected.
$(LAMBDA_PYTHON): | $(UV)
	@for bin in "$$(pyenv root 2>/dev/null)"/versions/3.13.*[0-9]/bin; do [ -d "$$bin" ] && PATH="$$bin:$$PATH"; done; \
	$(UV) venv --quiet --clear --seed --no-project --python 3.13 .tools/lambda || \
	{ echo "Building needs Python 3.13, which Lambda runs. Install it so that python3.13 is on the PATH." >&2; exit 1; }
	@touch $@

$(RUNTIME_CLIENT): $(LAMBDA_PYTHON)
	$(UV) pip install --quiet --python .tools/lambda awslambdaric==$(RUNTIME_CLIENT_VERSION)
	@touch $@

# MiniStack runs a function with its own Python, which must therefore be Lambda's.
$(MINISTACK): $(LAMBDA_PYTHON)
	$(UV) venv --quiet --clear --python .tools/lambda/bin/python .tools/ministack
	$(UV) pip install --quiet --python .tools/ministack ministack==$(MINISTACK_VERSION) \
		aws-sam-translator==$(TRANSLATOR_VERSION)
	@touch $@
