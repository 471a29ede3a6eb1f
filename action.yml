name: Reflexion gate
description: Judges a pull request by its checks, test by test, and audits the patch. It needs no model.
inputs:
  check:
    description: The commands that must exit 0, one to a line.
    required: true
  base:
    description: The commit to compare with. By default, the base of the pull request, or the commit before the push.
    default: ${{ github.event.pull_request.base.sha || github.event.before || 'HEAD~1' }}
  must-pass:
    description: Tests that must pass, one to a line. Others that failed before may then go on failing.
  new-tests:
    description: If `true`, the changes must have a test that fails without them.
    default: "false"
  allow:
    description: Kinds of finding that do not fail the changes, one to a line.
  working-directory:
    description: Where the checks run.
    default: .
runs:
  using: composite
  steps:
    - name: Build Reflexion
      shell: bash
      working-directory: ${{ github.action_path }}
      run: npm ci --ignore-scripts --no-audit --no-fund && npm run build
    - name: Judge the changes
      shell: bash
      working-directory: ${{ inputs.working-directory }}
      # The inputs go through variables, so that the shell never reads them as code.
      env:
        CHECK: ${{ inputs.check }}
        BASE: ${{ inputs.base }}
        MUST_PASS: ${{ inputs.must-pass }}
        NEW_TESTS: ${{ inputs.new-tests }}
        ALLOW: ${{ inputs.allow }}
      run: |
        # The first push of a branch has no commit before it.
        [[ "$BASE" =~ ^0+$ ]] && BASE=HEAD~1
        flags=(--base "$BASE")
        each() { while IFS= read -r line; do [ -z "$line" ] || flags+=("$1=$line"); done <<<"$2"; }
        each --check "$CHECK"
        each --must-pass "$MUST_PASS"
        each --allow "$ALLOW"
        [ "$NEW_TESTS" != true ] || flags+=(--new-tests)
        unset CHECK BASE MUST_PASS NEW_TESTS ALLOW
        node "$GITHUB_ACTION_PATH/dist/cli/main.js" gate "${flags[@]}"
