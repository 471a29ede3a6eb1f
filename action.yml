name: Reflexion gate
description: Judges a pull request by its checks, test by test, and audits the patch. It needs no model.
inputs:
  check:
    description: The commands that must exit 0, one to a line.
    required: true
  base:
    description: The commit to compare with. By default, what the pull request is merged into, or the commit before the push.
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
        EVENT_BASE: ${{ github.event.pull_request.base.sha || github.event.before }}
        PULL_HEAD: ${{ github.event.pull_request.head.sha }}
        MUST_PASS: ${{ inputs.must-pass }}
        NEW_TESTS: ${{ inputs.new-tests }}
        ALLOW: ${{ inputs.allow }}
      run: |
        # A pull request is checked out as a merge, whose first parent may be newer than the event's base.
        [ -z "$PULL_HEAD" ] || [ "$(git rev-parse --verify -q HEAD^2)" != "$PULL_HEAD" ] || EVENT_BASE=HEAD^1
        BASE=${BASE:-$EVENT_BASE}
        # The first push of a branch has no commit before it.
        [[ "$BASE" =~ ^0*$ ]] && BASE=HEAD~1
        flags=(--base "$BASE")
        each() { while IFS= read -r line; do [ -z "$line" ] || flags+=("$1=$line"); done <<<"$2"; }
        each --check "$CHECK"
        each --must-pass "$MUST_PASS"
        each --allow "$ALLOW"
        [ "$NEW_TESTS" != true ] || flags+=(--new-tests)
        unset CHECK BASE EVENT_BASE PULL_HEAD MUST_PASS NEW_TESTS ALLOW
        node "$GITHUB_ACTION_PATH/dist/cli/main.js" gate "${flags[@]}"
