name: mtp
description: Run a command of mtp with gates, annotate what fails, and compare its result with an earlier one.
branding: {icon: check-circle, color: blue}

inputs:
  arguments:
    description: What follows `mtp`. Quotes group words, and nothing is expanded. `--format github` is added if the command has it.
    required: true
  result:
    description: The JSON file or the output folder that the command writes.
    default: ""
  previous:
    description: An earlier result. With `result`, the two are compared in the job's summary.
    default: ""
  extras:
    description: The extras to install, such as `judge,audio`.
    default: ""
  python-version:
    description: The Python that runs mtp. The job's own Python is left as it is.
    default: "3.12"
  working-directory:
    description: Where the paths start. Annotations name files from the repository's root.
    default: .

outputs:
  exit-code:
    description: 0 if all is fine, 1 if a gate failed or the data is invalid, and 2 if the command could not run.
    value: ${{ steps.run.outputs.exit-code }}
  comment:
    description: The path of the comparison as Markdown, or empty if nothing was compared.
    value: ${{ steps.run.outputs.comment }}

# Inputs reach the scripts only through the environment. An expression inside `run` would become shell code.
runs:
  using: composite
  steps:
    - id: python
      uses: actions/setup-python@v6
      with:
        python-version: ${{ inputs.python-version }}
        update-environment: false
    - id: install
      shell: bash
      env:
        MTP_PYTHON: ${{ steps.python.outputs.python-path }}
        MTP_EXTRAS: ${{ inputs.extras }}
      run: '"$MTP_PYTHON" "$GITHUB_ACTION_PATH/action/install.py"'
    - id: run
      shell: bash
      working-directory: ${{ inputs.working-directory }}
      env:
        MTP_PYTHON: ${{ steps.install.outputs.python }}
        MTP_ARGUMENTS: ${{ inputs.arguments }}
        MTP_RESULT: ${{ inputs.result }}
        MTP_PREVIOUS: ${{ inputs.previous }}
      run: '"$MTP_PYTHON" "$GITHUB_ACTION_PATH/action/run.py"'
