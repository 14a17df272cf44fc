# Uploads the console logs of other workflows once they end, with no change to them. It must be on the default branch.
# Set the repository variables CISIFT_SOURCE, CISIFT_BUCKET, CISIFT_REGION and CISIFT_ROLE.
name: cisift
on:
  workflow_run:
    workflows: [test]
    types: [completed] # also after a time-out

permissions:
  actions: read
  contents: read
  id-token: write

jobs:
  upload:
    if: github.event.workflow_run.conclusion != 'skipped'
    runs-on: ubuntu-latest
    steps:
      # Never check out the run itself: this job has the role even where that came from a fork.
      - uses: actions/checkout@v5
        with:
          sparse-checkout: CODEOWNERS # of the default branch, and nothing else
          sparse-checkout-cone-mode: false
          persist-credentials: false
      - name: Fetch the logs
        env:
          GH_TOKEN: ${{ github.token }}
          RUN: ${{ github.event.workflow_run.id }}
          ATTEMPT: ${{ github.event.workflow_run.run_attempt }}
        run: |
          mkdir -p logs
          # A run that failed to start has no logs, and its outcome is still worth sending.
          if ! gh api "repos/$GITHUB_REPOSITORY/actions/runs/$RUN/attempts/$ATTEMPT/logs" > logs/logs.zip; then
            rm logs/logs.zip
            echo "::warning title=cisift::The logs could not be fetched, so only the outcome is uploaded."
          fi
      - uses: aws-actions/configure-aws-credentials@v6
        with:
          role-to-assume: ${{ vars.CISIFT_ROLE }}
          aws-region: ${{ vars.CISIFT_REGION }}
      - id: upload
        env:
          CISIFT_SOURCE: ${{ vars.CISIFT_SOURCE }}
          CISIFT_BUCKET: ${{ vars.CISIFT_BUCKET }}
        run: |
          pipx install "$CISIFT_SOURCE"
          cisift upload logs
      - if: failure()
        run: echo "::warning title=cisift::The logs were not uploaded. See the step that failed."
