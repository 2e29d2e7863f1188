# Pull requests are gated against baseline.json, and the translator is checked every night.
# Make the baseline once, and commit it:
#   pivot run --out runs/baseline && pivot report runs/baseline --output baseline.json
name: pivot

on:
  pull_request:
  schedule:
    - cron: "17 3 * * *"
  workflow_dispatch:

permissions:
  contents: read

env:
  PIVOT_CACHE_DIR: ${{ github.workspace }}/.pivot-cache

jobs:
  pivot:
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

      # Unchanged prompts cost nothing. The cache holds replies, so leave this step out of a public repository.
      - uses: actions/cache@v4
        with:
          path: .pivot-cache
          key: pivot-${{ github.run_id }}
          restore-keys: pivot-

      - name: Gate against the baseline
        if: github.event_name == 'pull_request'
        env:
@KEYS@
        run: |
          pivot run --out runs/ci || [ $? -eq 3 ]  # the gate reports an incomplete run
          pivot gate runs/ci --baseline baseline.json --junit pivot.xml --summary "$GITHUB_STEP_SUMMARY"

      - name: Check the translator for drift
        if: github.event_name != 'pull_request'
        env:
@KEYS@
        run: pivot drift baseline.json --junit pivot.xml --summary "$GITHUB_STEP_SUMMARY"

      - uses: actions/upload-artifact@v4
        if: always()
        with:
          name: pivot-junit
          path: pivot.xml
          if-no-files-found: ignore
