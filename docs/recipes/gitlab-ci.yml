# Set the CI/CD variables CISIFT_SOURCE, CISIFT_BUCKET, AWS_REGION and CISIFT_ROLE (a role that trusts GitLab's OIDC).
.cisift:
  id_tokens:
    CISIFT_TOKEN:
      aud: sts.amazonaws.com
  # A job that times out skips after_script, but a script that does so first does not. This needs Runner 16.4.
  timeout: 60m
  variables:
    RUNNER_SCRIPT_TIMEOUT: 50m
    RUNNER_AFTER_SCRIPT_TIMEOUT: 5m
  after_script: # only here does CI_JOB_STATUS hold the outcome
    - |
      mkdir -p logs
      export AWS_ROLE_ARN="$CISIFT_ROLE" AWS_WEB_IDENTITY_TOKEN_FILE="$(mktemp)"
      printf %s "$CISIFT_TOKEN" > "$AWS_WEB_IDENTITY_TOKEN_FILE"
      python3 -m venv /tmp/cisift && /tmp/cisift/bin/pip install -q "$CISIFT_SOURCE" &&
        /tmp/cisift/bin/cisift upload logs ||
        printf '\033[1;33mWARNING: the logs were not uploaded to cisift\033[0m\n'

test:
  extends: .cisift
  image: python:3.13
  script:
    - mkdir -p logs
    - set -o pipefail
    - make test 2>&1 | tee logs/console.log
