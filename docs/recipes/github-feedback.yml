# In place of github-workflow-run.yml: uploads as it does, keeps one comment on each pull request up to date, and reruns
# a run once if the infrastructure failed it. Drop the job that you do not want. It must be on the default branch.
# Set the repository variables CISIFT_SOURCE, CISIFT_REGION and CISIFT_ROLE. The role needs the read policy too.
name: cisift
on:
  workflow_run:
    workflows: [test, lint]
    types: [completed] # also after a time-out

permissions: {}

jobs:
  upload:
    if: github.event.workflow_run.conclusion != 'skipped'
    runs-on: ubuntu-latest
    permissions:
      actions: read
      contents: read
      id-token: write
    outputs:
      blame: ${{ steps.upload.outputs.blame }}
      pull_request: ${{ steps.upload.outputs.pull_request }}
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
        run: |
          pipx install "$CISIFT_SOURCE"
          cisift upload logs --wait --format json > report.json
          jq -r '"blame=\(.blame // "")", "pull_request=\(.run.pull_request // "")"' report.json >> "$GITHUB_OUTPUT"
      - if: failure()
        run: echo "::warning title=cisift::The logs were not uploaded, or no report came. See the step that failed."

  comment:
    needs: upload
    if: needs.upload.outputs.pull_request != ''
    runs-on: ubuntu-latest
    # One at a time, or two workflows that end together would each create a comment.
    concurrency: cisift-comment-${{ needs.upload.outputs.pull_request }}
    permissions:
      id-token: write
      pull-requests: write
    steps:
      - uses: aws-actions/configure-aws-credentials@v6
        with:
          role-to-assume: ${{ vars.CISIFT_ROLE }}
          aws-region: ${{ vars.CISIFT_REGION }}
      - id: comment
        shell: bash
        env:
          CISIFT_SOURCE: ${{ vars.CISIFT_SOURCE }}
          GH_TOKEN: ${{ github.token }}
          PULL_REQUEST: ${{ needs.upload.outputs.pull_request }} # a number, or owner:branch for a fork
        run: |
          pipx install "$CISIFT_SOURCE"
          cisift report "$GITHUB_REPOSITORY/*" --pull-request "$PULL_REQUEST" --format markdown > comment.md
          number=$(gh pr view "$PULL_REQUEST" --repo "$GITHUB_REPOSITORY" --json number --jq .number)
          issues="repos/$GITHUB_REPOSITORY/issues"
          # Anyone can paste the marker, so the author must match too.
          ours='.[] | select(.user.login == "github-actions[bot]" and (.body | startswith("<!-- cisift -->"))) | .id'
          id=$(gh api "$issues/$number/comments" --paginate --jq "$ours" | tail -n 1)
          if [ -n "$id" ]; then
            gh api "$issues/comments/$id" --method PATCH --field body=@comment.md --silent
          elif ! grep -q '^## ✅' comment.md; then # a pull request that was never red needs no comment
            gh api "$issues/$number/comments" --method POST --field body=@comment.md --silent
          fi

  rerun:
    needs: upload
    if: needs.upload.outputs.blame == 'infrastructure' && github.event.workflow_run.run_attempt == 1
    runs-on: ubuntu-latest
    permissions:
      actions: write
    steps:
      - env:
          # What a workflow's own token starts may trigger no other workflow, which would leave the rerun without an
          # upload. For that, store a token of an app or a user, with write access to Actions, under this name.
          GH_TOKEN: ${{ secrets.CISIFT_RERUN_TOKEN || github.token }}
          RUN: ${{ github.event.workflow_run.id }}
        run: gh run rerun "$RUN" --failed --repo "$GITHUB_REPOSITORY"
