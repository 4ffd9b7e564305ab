name: Moot review
description: Has several models review a pull request, and posts what they find.

inputs:
  models:
    description: The models to seat, with commas, such as anthropic/claude-sonnet-5,openai/gpt-5. The first is also the judge.
    required: true
  fail-on:
    description: The least severity that fails the job. By default that of the project's settings, or else major.
    default: ""
  post:
    description: Whether to post the review. Otherwise its findings are only annotations.
    default: "true"
  prove:
    description: Whether the models may run the code in a sandbox. Install the project's dependencies first.
    default: "false"
  pr:
    description: The request's number.
    default: ${{ github.event.pull_request.number }}
  token:
    description: The token that reads the request and posts on it.
    default: ${{ github.token }}

runs:
  using: composite
  steps:
    - id: key
      name: Look for a provider's key
      shell: bash
      run: |
        for name in $(compgen -e); do
          case $name in
            *_API_KEY | HF_TOKEN | AWS_ACCESS_KEY_ID | AWS_BEARER_TOKEN_BEDROCK | GOOGLE_APPLICATION_CREDENTIALS)
              if [ -n "${!name}" ]; then
                echo "found=true" >> "$GITHUB_OUTPUT"
                exit 0
              fi
              ;;
          esac
        done
        said="Nothing was reviewed, since no provider's key is set. Requests from forks and from Dependabot get no secrets."
        echo "::warning title=Moot skipped::$said"
        echo "$said" >> "$GITHUB_STEP_SUMMARY"

    # The base, so that the request's own settings and plugins never run.
    - if: steps.key.outputs.found
      uses: actions/checkout@v6
      with:
        ref: ${{ github.event.pull_request.base.sha }}
        token: ${{ inputs.token }}
        fetch-depth: 0
        clean: false

    - if: steps.key.outputs.found
      uses: actions/setup-node@v6
      with:
        node-version: 26
        package-manager-cache: false

    - if: steps.key.outputs.found
      name: Install OpenCode and Moot
      shell: bash
      run: >-
        npm install --global --prefix "$RUNNER_TEMP/moot" --no-audit --no-fund --install-links
        --allow-scripts=opencode-ai opencode-ai@1.19.6 "$GITHUB_ACTION_PATH"

    - if: steps.key.outputs.found && inputs.prove == 'true'
      name: Install the sandbox
      shell: bash
      run: |
        sudo apt-get update -qq
        sudo apt-get install -y -qq bubblewrap apparmor-profiles
        profile=/usr/share/apparmor/extra-profiles/bwrap-userns-restrict
        if [ -f "$profile" ]; then sudo apparmor_parser -r "$profile"; fi

    # With the log of the last push, the reviewers read only what is new.
    - if: steps.key.outputs.found
      uses: actions/cache/restore@v5
      with:
        path: .moot
        key: moot-${{ inputs.pr }}-${{ github.run_id }}-${{ github.run_attempt }}
        restore-keys: moot-${{ inputs.pr }}-

    - if: steps.key.outputs.found
      name: Review
      shell: bash
      env:
        GITHUB_TOKEN: ${{ inputs.token }}
        MODELS: ${{ inputs.models }}
        FAIL_ON: ${{ inputs.fail-on }}
        POST: ${{ inputs.post }}
        PROVE: ${{ inputs.prove }}
        PR: ${{ inputs.pr }}
      run: |
        models=$(tr -s ', \n' , <<< "$MODELS" | sed 's/^,//; s/,$//')
        if [ -z "$models" ] || [ -z "$PR" ]; then
          echo "::error title=Moot::Name the models with the input models, and run on pull_request or give the input pr."
          exit 2
        fi
        flags=(--pr "$PR" --models "$models" --format github)
        if [ -n "$FAIL_ON" ]; then flags+=(--fail-on "$FAIL_ON"); fi
        if [ "$POST" = true ]; then flags+=(--post); fi
        if [ "$PROVE" = true ]; then flags+=(--prove); fi
        # A judge that nobody has named would fall to any provider that has a token, such as Copilot.
        OPENCODE_CONFIG_CONTENT=$(node -p '
          JSON.stringify({ ...JSON.parse(process.env.OPENCODE_CONFIG_CONTENT || "{}"), model: process.argv[1] })
        ' "${models%%[,#]*}")
        export OPENCODE_CONFIG_CONTENT PATH="$RUNNER_TEMP/moot/bin:$PATH"
        echo "$RUNNER_TEMP/moot/bin" >> "$GITHUB_PATH"
        moot review "${flags[@]}" < /dev/null

    - if: ${{ !cancelled() && steps.key.outputs.found && hashFiles('.moot/log.db') != '' }}
      uses: actions/cache/save@v5
      with:
        path: .moot
        key: moot-${{ inputs.pr }}-${{ github.run_id }}-${{ github.run_attempt }}
