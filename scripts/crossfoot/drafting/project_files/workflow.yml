# Runs `crossfoot check` on each pull request, and puts its summary on the job's page.
name: crossfoot

on: pull_request

permissions:
  contents: read

concurrency:
  group: crossfoot-${{ github.ref }}
  cancel-in-progress: true

env:
  # This file must say where your copy of Crossfoot is: a wheel, a folder or a Git URL.
  # Crossfoot is not on PyPI, so its bare name there could install a stranger's package.
  REQUIREMENTS: requirements.txt
  # Set this repository variable to production's home folder, if the runner can read it.
  # Without it, the base branch is published into a temporary folder to compare with.
  READ_FROM: ${{ vars.CROSSFOOT_READ_FROM }}

jobs:
  check:
    runs-on: ubuntu-latest
    timeout-minutes: 30
    steps:
      - uses: actions/checkout@v4
        with:
          fetch-depth: 2
          persist-credentials: false

      - uses: actions/setup-python@v5
        with:
          python-version: "3.11"

      - name: Install Crossfoot and the dbt packages
        run: |
          if [ ! -f "$REQUIREMENTS" ]; then
            echo "::error::Add $REQUIREMENTS, with a line that says where your copy of Crossfoot is."
            exit 1
          fi
          python -m pip install --requirement "$REQUIREMENTS"
          dbt deps

      - name: Publish the base branch, to compare with
        if: env.READ_FROM == ''
        continue-on-error: true
        run: |
          home="$RUNNER_TEMP/baseline"
          mkdir "$home"
          echo "READ_FROM=$home" >> "$GITHUB_ENV"
          git worktree add --detach "$RUNNER_TEMP/base" HEAD^1
          cd "$RUNNER_TEMP/base"
          if [ -f dbt_project.yml ]; then
            crossfoot init .
            dbt deps
            place=$(crossfoot status --json --vars "{crossfoot_home: '$home'}" || true)
          fi
          # On a database server, publishing would write to the server, whatever the home folder is.
          if [[ "${place:-}" == *"$home/published.duckdb"* ]]; then
            env -u CROSSFOOT_NOTIFY crossfoot publish --vars "{crossfoot_home: '$home'}"
          else
            echo "::notice::The base branch has no DuckDB target to publish. Set the variable CROSSFOOT_READ_FROM."
          fi

      - name: Check
        run: |
          crossfoot check --vars "{crossfoot_read_from: '$READ_FROM'}" --summary "$GITHUB_STEP_SUMMARY"

      - uses: actions/upload-artifact@v4
        if: ${{ !cancelled() }}
        with:
          name: crossfoot-junit
          path: target/crossfoot/junit.xml
