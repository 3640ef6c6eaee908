name: dsymkit-verify
description: Check the DWARF and the indexes of dSYMs and ELF files, on a Linux or macOS runner
inputs:
  paths:
    description: The files and folders to check, one on each line
    required: true
  options:
    description: Flags for dsymkit-verify, separated by white space
    default: ''
  wheels:
    description: A folder of dsymkit's wheels. By default they come from the release of this action's tag
    default: ''
runs:
  using: composite
  steps:
    - shell: bash
      run: '"$GITHUB_ACTION_PATH/packaging/run_action.sh"'
      env:
        INPUT_PATHS: ${{ inputs.paths }}
        INPUT_OPTIONS: ${{ inputs.options }}
        INPUT_WHEELS: ${{ inputs.wheels }}
        RELEASE_REPOSITORY: ${{ github.action_repository }}
        RELEASE_TAG: ${{ github.action_ref }}
        GH_TOKEN: ${{ github.token }}
