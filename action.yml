name: qaloop
description: Enforce AI agents' QA verdicts, attempt limits and phase gates as one required status.
branding: {icon: repeat, color: green}

inputs:
  token:
    description: The token for GitHub's API.
    default: ${{ github.token }}
  pr:
    description: The number of the pull request to evaluate. By default, the event's.
    default: ""
  status:
    description: The name of the commit status, which is the check to require.
    default: qaloop
  mode:
    description: '"evaluate", or "find" to write nothing and only list the pull requests that need evaluating.'
    default: evaluate
  binary:
    description: The path of a built qaloop-action. By default, it is built from this action's source.
    default: ""

outputs:
  state:
    description: The state of the status, which is success, pending, failure or error.
    value: ${{ steps.run.outputs.state }}
  attempt:
    description: The highest count of failed attempts on any task.
    value: ${{ steps.run.outputs.attempt }}
  escalated:
    description: Whether the pull request waits for a maintainer, true or false.
    value: ${{ steps.run.outputs.escalated }}
  escalation-issue:
    description: The number of the escalation issue, if there is one.
    value: ${{ steps.run.outputs.escalation-issue }}
  json:
    description: The whole result, as JSON.
    value: ${{ steps.run.outputs.json }}
  prs:
    description: The numbers of the pull requests that were found or evaluated, as a JSON list.
    value: ${{ steps.run.outputs.prs }}

runs:
  using: composite
  steps:
    - name: Build qaloop
      id: build
      if: inputs.binary == ''
      shell: bash
      env:
        # An older Go fetches the version that go.mod asks for.
        GOTOOLCHAIN: auto
        GOWORK: "off"
        CGO_ENABLED: "0"
      run: |
        # The job's own settings are for its own code.
        unset GOOS GOARCH GOFLAGS
        if [[ ! $(go version 2>/dev/null) =~ go1\.([0-9]+) ]] || ((BASH_REMATCH[1] < 21)); then
          echo "::error title=qaloop::Building qaloop needs Go 1.21 or later. Add actions/setup-go before this step, or set the input binary."
          exit 1
        fi
        cd "$GITHUB_ACTION_PATH"
        binary="$RUNNER_TEMP/qaloop-action$(go env GOEXE)"
        go build -buildvcs=false -ldflags='-s -w' -o "$binary" ./cmd/qaloop-action
        echo "binary=$binary" >>"$GITHUB_OUTPUT"

    - name: Run qaloop
      id: run
      shell: bash
      env:
        BINARY: ${{ inputs.binary || steps.build.outputs.binary }}
        INPUT_TOKEN: ${{ inputs.token }}
        INPUT_PR: ${{ inputs.pr }}
        INPUT_STATUS: ${{ inputs.status }}
        INPUT_MODE: ${{ inputs.mode }}
      run: |
        if [[ -f $BINARY && $BINARY != */* ]]; then BINARY=./$BINARY; fi
        if ! command -v "$BINARY" >/dev/null; then
          echo "::error title=qaloop::The input binary names no executable file. Correct it, or remove it to build from source."
          exit 1
        fi
        exec "$BINARY"
