# Pull requests are gated against baseline.json, and every night the translator and the model are asked again.
# Make the baseline once, and commit it:
#   pivot run --out runs/baseline && pivot report runs/baseline --output baseline.json
name: @NAME@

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
  PYTHONPATH: ${{ github.workspace }}

defaults:
  run:
    working-directory: @FOLDER@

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

      # A `build:` or `python:` arrangement imports your code, and an endpoint runs it. Both need its dependencies.
      # Change this step if you install them in another way, or delete it if you test only templates.
      - name: Install the application
        run: |
          for folder in . "$GITHUB_WORKSPACE"; do
            if [ -f "$folder/requirements.txt" ]; then
              (cd "$folder" && pip install -r requirements.txt)
              break
            elif [ -f "$folder/setup.py" ] || grep -qsE '^\[(project|build-system)\]' "$folder/pyproject.toml"; then
              pip install -e "$folder"
              break
            fi
          done

      # The repository variable PIVOT_SOURCE says where pivot comes from: a git URL pinned to a commit,
      # written as git+https://HOST/OWNER/REPOSITORY@COMMIT, or the URL of a wheel.
      - name: Install pivot
        env:
          SOURCE: ${{ vars.PIVOT_SOURCE }}
        run: pip install "pivot-testbed@EXTRAS@ @ ${SOURCE:?Set the repository variable PIVOT_SOURCE}"

      # For an endpoint, put its token in the secret APP_TOKEN. If it is not already running somewhere, put the command
      # that starts it in the repository variable APP_START, and its address in APP_URL if that is not the one below.
      - name: Start the application
        if: vars.APP_START != ''
        env:
          APP_START: ${{ vars.APP_START }}
          APP_URL: ${{ vars.APP_URL || 'http://localhost:8080' }}
@KEYS@
        run: |
          (cd "$GITHUB_WORKSPACE" && bash -c "$APP_START") > "$RUNNER_TEMP/application.log" 2>&1 &
          for _ in {1..120}; do
            curl --silent --max-time 5 --output /dev/null "$APP_URL" && exit 0
            sleep 1
          done
          echo "Nothing answers at $APP_URL. The application wrote:"
          cat "$RUNNER_TEMP/application.log"
          exit 1

      # The cache serves only what pivot can pin, or what has a version. A pull request can read only its own cache and
      # the default branch's, so pushes to that branch run too. It holds replies: leave both cache steps out of a
      # public repository.
      - uses: actions/cache/restore@v5
        with:
          path: .pivot-cache
          key: @CACHE@-${{ github.run_id }}-${{ github.run_attempt }}
          restore-keys: @CACHE@-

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

      # Saved whatever the gate said, so that mending a failed pull request does not pay for those calls again.
      - uses: actions/cache/save@v5
        if: always()
        with:
          path: .pivot-cache
          key: @CACHE@-${{ github.run_id }}-${{ github.run_attempt }}

      - uses: actions/upload-artifact@v6
        if: always()
        with:
          name: pivot-junit
          path: @RESULTS@
          if-no-files-found: ignore
