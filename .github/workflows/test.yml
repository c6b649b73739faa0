name: test

on:
  push:
    branches: [main]
  pull_request:

permissions:
  contents: read

jobs:
  test:
    strategy:
      fail-fast: false
      matrix:
        os: [ubuntu-latest, macos-latest]
        python: ["3.11", "3.13"]
    runs-on: ${{ matrix.os }}
    timeout-minutes: 45
    steps:
      - uses: actions/checkout@v4
      - uses: actions/setup-python@v5
        with:
          python-version: ${{ matrix.python }}
      - name: Try what selfid assumes of this system
        run: make demo && .venv/bin/selfid doctor --self-test
      # macOS runners show environments that a real Mac hides, so on macOS the tests always hide them too.
      - name: Lint and test
        if: ${{ !cancelled() }}
        run: make test
      - name: Test on the simulated Mac, with the lowest versions of the libraries
        if: ${{ !cancelled() && runner.os == 'Linux' && matrix.python == '3.11' }}
        run: make test-macos
