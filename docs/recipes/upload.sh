#!/bin/sh
# Uploads a folder with nothing but tar and the AWS CLI.
#   CISIFT_BUCKET=name upload.sh FOLDER JOB RUN_ID passed|failed|aborted
# Call it also after a time-out, with the outcome failed.
# Optional: BRANCH, COMMIT, PULL_REQUEST, ATTEMPT, and NAME where a run has several archives.
set -eu
folder=$1 job=$2 run=$3 outcome=$4

quoted() { printf %s "$1" | tr -d '\000-\037' | sed 's/[\\"]/\\&/g'; }

work=$(mktemp -d)
trap '[ $? -eq 0 ] || echo "WARNING: the logs were not uploaded to cisift" >&2; rm -rf "$work"' EXIT
cat > "$work/cisift.json" <<JSON
{"outcome": "$(quoted "$outcome")", "attempt": "$(quoted "${ATTEMPT:-1}")", "branch": "$(quoted "${BRANCH:-}")",
 "commit": "$(quoted "${COMMIT:-}")", "pull_request": "$(quoted "${PULL_REQUEST:-}")"}
JSON
folder=$(cd "$folder" && pwd)
tar -czf "$work/logs.tar.gz" -C "$work" cisift.json -C "$folder" . || [ $? -eq 1 ] # 1: a log grew meanwhile
aws s3 cp "$work/logs.tar.gz" "s3://$CISIFT_BUCKET/uploads/$job/$run/${ATTEMPT:-1}-${NAME:-logs}.tar.gz"
