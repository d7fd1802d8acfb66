name: logdoc
description: Answers bug reports and failed CI jobs with the root cause that their logs show.
branding:
  icon: activity
  color: green

inputs:
  config:
    description: The path of the configuration in the repository's default branch. Without one, the defaults apply.
    default: ""
  token:
    description: The token that reads threads and job logs, and writes comments and labels.
    default: ${{ github.token }}

runs:
  using: composite
  steps:
    - id: plan
      name: Find what to build and read
      shell: bash
      run: '"$GITHUB_ACTION_PATH/action/plan.sh"'
      env:
        CONFIG: ${{ inputs.config }}

    - id: cache
      uses: actions/cache/restore@v5
      with:
        path: ${{ runner.temp }}/logdoc-bin
        key: ${{ steps.plan.outputs.key }}

    - name: Build logdoc
      if: steps.cache.outputs.cache-hit != 'true'
      shell: bash
      run: '"$GITHUB_ACTION_PATH/action/build.sh"'

    # GitHub lets no run that a stranger can start write to the cache, so only the other runs try.
    - if: steps.cache.outputs.cache-hit != 'true' && steps.plan.outputs.answers != 'true'
      uses: actions/cache/save@v5
      with:
        path: ${{ runner.temp }}/logdoc-bin
        key: ${{ steps.plan.outputs.key }}

    # A pull request must not choose the rules or the address that the token is used with.
    - if: steps.plan.outputs.answers == 'true' && inputs.config != ''
      uses: actions/checkout@v7
      with:
        ref: refs/heads/${{ github.event.repository.default_branch }}
        path: .logdoc-default-branch
        sparse-checkout: ${{ steps.plan.outputs.folder }}
        persist-credentials: false

    - name: Answer
      if: steps.plan.outputs.answers == 'true'
      shell: bash
      run: '"$GITHUB_ACTION_PATH/action/answer.sh"'
      env:
        CONFIG: ${{ inputs.config }}
        LOGDOC_TOKEN: ${{ inputs.token }}
