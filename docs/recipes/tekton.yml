# A last task that uploads what the others wrote to logs/ in the workspace.
# It needs Tekton 0.60 or later, and a service account with AWS credentials that have the stack's upload policy.
# Keep the tasks' time-outs below the PipelineRun's (an hour by default), which would stop this task too.
apiVersion: tekton.dev/v1
kind: Pipeline
metadata:
  name: e2e
spec:
  params:
    - name: branch
    - name: commit
    - { name: pull-request, default: "" }
    - name: cisift-source
    - name: cisift-bucket
  workspaces:
    - name: work
  tasks:
    - name: test
      taskRef: { name: run-tests }
      timeout: 50m
      workspaces: [{ name: work, workspace: work }]
  finally:
    - name: cisift
      workspaces: [{ name: work, workspace: work }]
      params:
        - { name: status, value: $(tasks.status) }
      taskSpec:
        params: [{ name: status }]
        workspaces: [{ name: work }]
        steps:
          - name: upload
            image: python:3.13
            onError: continue
            workingDir: $(workspaces.work.path)
            env: # not in the script, where a branch's name would run as shell
              - { name: JOB, value: $(context.pipeline.name) }
              - { name: RUN, value: $(context.pipelineRun.name) }
              - { name: STATUS, value: $(params.status) }
              - { name: BRANCH, value: $(params.branch) }
              - { name: COMMIT, value: $(params.commit) }
              - { name: PULL_REQUEST, value: $(params.pull-request) }
              - { name: CISIFT_SOURCE, value: $(params.cisift-source) }
              - { name: CISIFT_BUCKET, value: $(params.cisift-bucket) }
            script: |
              #!/bin/sh
              set -u
              case "$STATUS" in
                Succeeded | Completed) outcome=passed ;;
                *) outcome=failed ;; # also None, which a time-out gives, as does CancelledRunFinally
              esac
              mkdir -p logs
              python3 -m venv /tmp/cisift && /tmp/cisift/bin/pip install -q "$CISIFT_SOURCE" &&
                /tmp/cisift/bin/cisift upload logs --job="$JOB" --run-id="$RUN" --outcome="$outcome" \
                  --branch="$BRANCH" --commit="$COMMIT" --pull-request="$PULL_REQUEST" ||
                { echo "WARNING: the logs were not uploaded to cisift" >&2; exit 1; }
