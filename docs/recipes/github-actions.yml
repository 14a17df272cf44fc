# Uploads a job's own files. Set the repository variables CISIFT_SOURCE, CISIFT_BUCKET, CISIFT_REGION and CISIFT_ROLE.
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
    strategy:
      fail-fast: false
      matrix:
        suite: [unit, e2e]
    steps:
      - uses: actions/checkout@v5
      - name: Test
        timeout-minutes: 50 # a step that times out has failed, whereas a job is only cancelled
        shell: bash # named, it sets pipefail, so that tee does not hide a failure
        env:
          SUITE: ${{ matrix.suite }}
        run: |
          mkdir -p logs
          make "test-$SUITE" 2>&1 | tee logs/console.log

      - id: aws
        if: always() && !github.event.pull_request.head.repo.fork # a fork gets no OIDC token
        continue-on-error: true
        uses: aws-actions/configure-aws-credentials@v6
        with:
          role-to-assume: ${{ vars.CISIFT_ROLE }}
          aws-region: ${{ vars.CISIFT_REGION }}
      - id: upload
        if: always() && steps.aws.outcome == 'success'
        continue-on-error: true
        env:
          CISIFT_SOURCE: ${{ vars.CISIFT_SOURCE }}
          CISIFT_BUCKET: ${{ vars.CISIFT_BUCKET }}
          JOB: ${{ github.repository }}/${{ matrix.suite }} # a history for each entry of the matrix
          OUTCOME: ${{ job.status }}
        run: |
          mkdir -p logs
          pipx install "$CISIFT_SOURCE"
          cisift upload logs --job "$JOB" --outcome "$OUTCOME"
      - if: always() && steps.upload.outcome != 'success'
        env:
          SIGN_IN: ${{ steps.aws.outcome }}
          UPLOAD: ${{ steps.upload.outcome }}
        run: |
          echo "::warning title=cisift::The logs were not uploaded. Signing in to AWS: $SIGN_IN. Upload: $UPLOAD."
