# Pull requests are gated against baseline.json, and every night the translator and the model are asked again.
# Make the baseline once, and commit it:
#   pivot run --out runs/baseline && pivot report runs/baseline --output baseline.json
name: pivot

on:
  pull_request:
  push:
  schedule:
    - cron: "17 3 * * *"
  workflow_dispatch:

permissions:
  contents: read

env:
  PIVOT_CACHE_DIR: ${{ github.workspace }}/.pivot-cache

jobs:
  pivot:
    if: github.event_name != 'push' || github.ref_name == github.event.repository.default_branch
    runs-on: ubuntu-latest
    timeout-minutes: 60
    steps:
      - uses: actions/checkout@v5
      - uses: actions/setup-python@v6
        with:
          python-version: "3.12"

      # The repository variable PIVOT_SOURCE says where pivot comes from: a git URL pinned to a commit,
      # written as git+https://HOST/OWNER/REPOSITORY@COMMIT, or the URL of a wheel.
      - name: Install pivot
        env:
          SOURCE: ${{ vars.PIVOT_SOURCE }}
        run: pip install "pivot-testbed@EXTRAS@ @ ${SOURCE:?Set the repository variable PIVOT_SOURCE}"

      # Unchanged prompts cost nothing. A pull request can read only its own cache and the default branch's, so
      # pushes to that branch run too. The cache holds replies: leave both cache steps out of a public repository.
      - uses: actions/cache/restore@v5
        with:
          path: .pivot-cache
          key: pivot-${{ github.run_id }}-${{ github.run_attempt }}
          restore-keys: pivot-

      - name: Gate against the baseline
        if: github.event_name == 'pull_request' || github.event_name == 'push'
        env:
@KEYS@
        run: |
          pivot run --out runs/ci || [ $? -eq 3 ]  # the gate reports an incomplete run
          pivot gate runs/ci --baseline baseline.json --junit pivot.xml --summary "$GITHUB_STEP_SUMMARY"

      - name: Ask the translator and the model again
        if: github.event_name == 'schedule' || github.event_name == 'workflow_dispatch'
        env:
@KEYS@
        run: pivot drift baseline.json --ask-again --junit pivot.xml --summary "$GITHUB_STEP_SUMMARY"

      # Saved whatever the gate said, so that mending a failed pull request does not pay for the whole run again.
      - uses: actions/cache/save@v5
        if: always()
        with:
          path: .pivot-cache
          key: pivot-${{ github.run_id }}-${{ github.run_attempt }}

      - uses: actions/upload-artifact@v6
        if: always()
        with:
          name: pivot-junit
          path: pivot.xml
          if-no-files-found: ignore
