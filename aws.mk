# Building, deploying and running the stack. Included by the Makefile, which defines UV, VENV and BIN.
SAM_VERSION := 1.170.0
RUNTIME_CLIENT_VERSION := 4.2.3
PORT ?= 4566

# The SAM CLI pins its own dependencies, so it stays out of the project's lock.
SAM_TOOLS := .tools/sam/.installed-$(SAM_VERSION)
# Lambda's Python, which `sam build` needs on the PATH.
LAMBDA_PYTHON := .tools/lambda/.created
RUNTIME_CLIENT := .tools/lambda/.client-$(RUNTIME_CLIENT_VERSION)
BUILT := .aws-sam/build/template.yaml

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

# SAM saves the answers in samconfig.toml. Once it has, only GUIDED=1 asks the questions again.
DEPLOY_FLAGS = $(if $(wildcard samconfig.toml),$(if $(GUIDED),--guided),--guided --stack-name cisift)

deploy: build $(VENV) ## Build, then deploy to your AWS account with `sam deploy --guided`
	@env -u AWS_EC2_METADATA_DISABLED $(WITH_SAM) SAM_CLI_TELEMETRY=0 sam deploy $(DEPLOY_FLAGS)

local: $(VENV) ## Keep the embedded stack up on loopback, seeded with the sample
	@$(OFFLINE) $(BIN)/cisift serve --port $(PORT) samples/shop-e2e

invoke: $(VENV) $(BUILT) ## Run FUNCTION=name in Docker with `sam local invoke`, against `make local`
	@$(OFFLINE) $(BIN)/python -m scripts.invoke "$(FUNCTION)" --port $(PORT) $(if $(EVENT),--event "$(EVENT)")

check-stack: validate $(VENV) $(RUNTIME_CLIENT) ## Validate, build for both architectures, run under Lambda's emulator
	@$(OFFLINE) sam build --parameter-overrides Architecture=x86_64
	@$(OFFLINE) sam build --parameter-overrides Architecture=arm64
	@$(OFFLINE) $(BIN)/python -m scripts.check_layer
	@$(OFFLINE) $(BIN)/python -m scripts.emulate

requirements: | $(UV) ## Export the layer's requirements after a change of uv.lock
	$(UV) export --quiet --frozen --no-default-groups --no-emit-project --no-header --no-annotate \
		--prune tqdm --prune awscrt --output-file layers/core/requirements.txt

$(BUILT): template.yaml $(shell find layers functions -type f -not -name '*.pyc') | $(SAM_TOOLS) $(LAMBDA_PYTHON)
	@$(OFFLINE) sam build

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
