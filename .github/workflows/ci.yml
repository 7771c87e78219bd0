name: ci

on:
  pull_request:
  push:
    branches: [main]
  schedule:
    # dbt and dbt-utils release on their own time.
    - cron: "17 4 * * 1"

permissions:
  contents: read

concurrency:
  group: ci-${{ github.ref }}
  cancel-in-progress: ${{ github.event_name == 'pull_request' }}

jobs:
  lint:
    runs-on: ubuntu-latest
    timeout-minutes: 15
    steps:
      - uses: actions/checkout@v4
      - uses: actions/setup-python@v5
        with:
          python-version: "3.11"
      - run: make lint

  test:
    runs-on: ubuntu-latest
    timeout-minutes: 45
    strategy:
      fail-fast: false
      matrix:
        python: ["3.11", "3.13"]
    steps:
      - uses: actions/checkout@v4
      - uses: actions/setup-python@v5
        with:
          python-version: ${{ matrix.python }}
      - name: Install pdftotext, for the printed report; the runner has a browser
        run: sudo apt-get update && sudo apt-get install --yes poppler-utils
      - run: make test test-stories test-browser

  engines:
    runs-on: ubuntu-latest
    timeout-minutes: 60
    steps:
      - uses: actions/checkout@v4
      - uses: actions/setup-python@v5
        with:
          python-version: "3.11"
      - uses: actions/setup-java@v4
        with:
          distribution: temurin
          java-version: "17"
      - name: Install micromamba, with which the tests fetch Trino
        uses: mamba-org/setup-micromamba@v2
      - name: Install PostgreSQL
        run: sudo apt-get update && sudo apt-get install --yes postgresql pgbouncer
      - run: make test-engines

  dbt-utils:
    runs-on: ubuntu-latest
    timeout-minutes: 15
    steps:
      - uses: actions/checkout@v4
      - uses: actions/setup-python@v5
        with:
          python-version: "3.11"
      - run: python -m pip install --constraint requirements.lock --editable '.[dev]'
      - name: Run the example as its README does, so that an unreachable hub fails here
        working-directory: examples/dbt_utils
        run: |
          dbt deps
          crossfoot publish
      - run: pytest integration_tests/dbt_bridge/test_dbt_utils_example.py
        env:
          CROSSFOOT_DBT_UTILS: examples/dbt_utils/dbt_packages/dbt_utils

  dbt-next:
    runs-on: ubuntu-latest
    timeout-minutes: 20
    steps:
      - uses: actions/checkout@v4
      - uses: actions/setup-python@v5
        with:
          python-version: "3.13"
      - run: make test-dbt-next

  soak:
    runs-on: ubuntu-latest
    timeout-minutes: 60
    steps:
      - uses: actions/checkout@v4
      - uses: actions/setup-python@v5
        with:
          python-version: "3.11"
      - run: make soak
