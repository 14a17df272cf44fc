# Annotates a pull request's code, and lets its check pass known flakes, a broken main and infrastructure trouble.
# Set the repository variables CISIFT_SOURCE, CISIFT_REGION and CISIFT_ROLE. The role needs the read policy too.
name: test
on:
  push:
    branches: [main]
  pull_request:

permissions:
  contents: read
  id-token: write

jobs:
  test:
    runs-on: ubuntu-latest
    timeout-minutes: 60
    steps:
      - uses: actions/checkout@v5
      - id: test
        continue-on-error: true # the last step decides
        timeout-minutes: 50 # a step that times out has failed, whereas a job is only cancelled
        shell: bash # named, it sets pipefail, so that tee does not hide a failure
        run: |
          mkdir -p logs
          make test 2>&1 | tee logs/console.log

      - id: aws
        if: always() && !github.event.pull_request.head.repo.fork # a fork gets no OIDC token
        continue-on-error: true
        uses: aws-actions/configure-aws-credentials@v6
        with:
          role-to-assume: ${{ vars.CISIFT_ROLE }}
          aws-region: ${{ vars.CISIFT_REGION }}
      - name: Upload the logs, and decide
        if: always()
        env:
          CISIFT_SOURCE: ${{ vars.CISIFT_SOURCE }}
          SIGN_IN: ${{ steps.aws.outcome }}
          OUTCOME: ${{ steps.test.outcome }}
        run: |
          mkdir -p logs
          answer=2
          if [ "$SIGN_IN" = success ] && pipx install "$CISIFT_SOURCE"; then
            cisift upload logs --outcome "$OUTCOME" --wait --format github --fail-on change && answer=0 || answer=$?
          fi
          if [ "$answer" -gt 1 ]; then
            echo "::warning title=cisift::There is no report, so the tests decide. Signing in to AWS: $SIGN_IN."
          fi
          # Only a pull request's failure is excused: main stays red while it is broken.
          if [ "$GITHUB_EVENT_NAME/$OUTCOME/$answer" = pull_request/failure/0 ]; then exit 0; fi
          [ "$OUTCOME" = success ]
