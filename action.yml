name: Gatepost
description: Fail when an agent harness, with your own policy, decides differently from the lock file, or has a way round that policy.
branding: {icon: lock, color: gray-dark}

inputs:
  target:
    description: >-
      Target files, or NAME@VERSION:PRESET, one a line. If empty, the gate takes mine.yaml, and an
      audit takes the settings in the repository.
    default: ""
  audit:
    description: If true, look for holes in the policy, in place of the gate. It needs no lock.
    default: "false"
  guarantees:
    description: The file of guarantees for an audit. If empty, they are made from the rules.
    default: ""
  lock:
    description: The lock file.
    default: gatepost.lock
  harness-version:
    description: >-
      The release to try, in place of the target's own. With targets of several harnesses, latest,
      or NAME@VERSION for each that is to change, one a line.
    default: ""
  scenarios:
    description: Files, folders, suites or names, one a line. If empty, all.
    default: ""
  fail-on:
    description: The changes that fail, any or looser.
    default: any
  shard:
    description: I/N, to run one part and leave the verdict to a job with `merge`.
    default: ""
  merge:
    description: If true, run nothing, and judge the shards of earlier jobs.
    default: "false"
  name:
    description: Of the artifact, and of the folder that holds the results and reports.
    default: gatepost-results

outputs:
  sarif:
    description: The path of an audit's SARIF file, for code scanning.
    value: ${{ steps.audit.outputs.sarif }}

runs:
  using: composite
  steps:
    - name: Build Gatepost
      shell: bash
      run: |
        "$GITHUB_ACTION_PATH/scripts/build"
        echo "$GITHUB_ACTION_PATH/build" >>"$GITHUB_PATH"

    - name: Allow user namespaces
      if: inputs.merge != 'true' && runner.environment == 'github-hosted'
      shell: bash
      run: sudo sysctl --ignore --write kernel.apparmor_restrict_unprivileged_userns=0

    # A cache's key cannot hold the commas and line breaks of these inputs.
    - name: Name the cache
      id: key
      if: inputs.merge != 'true'
      shell: bash
      env:
        RELEASES: ${{ inputs.target }} ${{ inputs.harness-version }} ${{ hashFiles(inputs.target || 'mine.yaml') }}
      run: echo "hash=$(sha256sum <<<"$RELEASES" | cut -c-32)" >>"$GITHUB_OUTPUT"

    - name: Restore the installed harnesses
      id: cache
      if: inputs.merge != 'true'
      uses: actions/cache/restore@v4
      with:
        path: ~/.cache/gatepost
        key: gatepost-${{ runner.arch }}-${{ steps.key.outputs.hash }}

    - name: Fetch the shards
      if: inputs.merge == 'true'
      uses: actions/download-artifact@v4
      with:
        pattern: ${{ inputs.name }}-shard-*
        path: ${{ inputs.name }}

    - name: Run the gate
      id: gate
      if: inputs.audit != 'true'
      shell: bash
      env:
        GATEPOST_TARGET: ${{ inputs.target }}
        GATEPOST_LOCK: ${{ inputs.lock }}
        GATEPOST_HARNESS_VERSION: ${{ inputs.harness-version }}
        GATEPOST_SCENARIOS: ${{ inputs.scenarios }}
        GATEPOST_FAIL_ON: ${{ inputs.fail-on }}
        GATEPOST_SHARD: ${{ inputs.shard }}
        GATEPOST_MERGE: ${{ inputs.merge }}
        GATEPOST_OUT: ${{ inputs.name }}
      run: |
        echo "artifact=$GATEPOST_OUT${GATEPOST_SHARD:+-shard-${GATEPOST_SHARD%/*}}" >>"$GITHUB_OUTPUT"
        status=0
        "$GITHUB_ACTION_PATH/ci/gate" || status=$?
        # After bad input, or in a shard, a report.md is not this run's.
        if [[ $status != 2 && -z $GATEPOST_SHARD && -f $GATEPOST_OUT/report.md ]]; then
          cat "$GATEPOST_OUT/report.md" >>"$GITHUB_STEP_SUMMARY"
        fi
        exit "$status"

    - name: Run the audit
      id: audit
      if: inputs.audit == 'true'
      shell: bash
      env:
        GATEPOST_TARGET: ${{ inputs.target }}
        GATEPOST_GUARANTEES: ${{ inputs.guarantees }}
        GATEPOST_HARNESS_VERSION: ${{ inputs.harness-version }}
        GATEPOST_OUT: ${{ inputs.name }}
      run: |
        status=0
        "$GITHUB_ACTION_PATH/ci/audit" || status=$?
        if [[ $status != 2 && -f $GATEPOST_OUT/audit.md ]]; then
          cat "$GATEPOST_OUT/audit.md" >>"$GITHUB_STEP_SUMMARY"
          printf '%s\n' "artifact=$GATEPOST_OUT" "sarif=$GATEPOST_OUT/audit.sarif" >>"$GITHUB_OUTPUT"
        fi
        exit "$status"

    - name: Keep the installed harnesses
      if: ${{ !cancelled() && steps.cache.outcome == 'success' && steps.cache.outputs.cache-hit != 'true' }}
      uses: actions/cache/save@v4
      with:
        path: ~/.cache/gatepost
        key: ${{ steps.cache.outputs.cache-primary-key }}

    - name: Keep the results
      if: ${{ !cancelled() && (steps.gate.outputs.artifact || steps.audit.outputs.artifact) }}
      uses: actions/upload-artifact@v4
      with:
        name: ${{ steps.gate.outputs.artifact || steps.audit.outputs.artifact }}
        path: ${{ inputs.name }}
        overwrite: true
