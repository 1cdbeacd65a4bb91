name: Tests

on:
  push:
    branches: [main]
  pull_request:

permissions:
  contents: read

concurrency:
  group: ${{ github.workflow }}-${{ github.ref }}
  cancel-in-progress: true

jobs:
  tests:
    strategy:
      fail-fast: false
      matrix:
        os: [ubuntu-latest, macos-latest, windows-latest]
        python: ["3.11"]
        include:
          - { os: ubuntu-latest, python: "3.13" }
    runs-on: ${{ matrix.os }}
    timeout-minutes: 45
    env:
      OMP_NUM_THREADS: "1" # the test workers already fill the cores
      OPENBLAS_NUM_THREADS: "1"
      PYTHONUTF8: "1" # tests read and write their own files as UTF-8
    steps:
      - uses: actions/checkout@v4
      - uses: actions/setup-python@v5
        with:
          python-version: ${{ matrix.python }}
          cache: pip

      - name: Install Pango, fonts and Poppler
        if: runner.os == 'Linux'
        run: |
          sudo apt-get update
          sudo apt-get install --yes --no-install-recommends libpango-1.0-0 libpangoft2-1.0-0 \
            libharfbuzz-subset0 fonts-dejavu-core fonts-noto-cjk poppler-utils
      - name: Install Pango, Poppler and OpenMP
        if: runner.os == 'macOS'
        run: |
          brew install pango poppler libomp
          echo "DYLD_FALLBACK_LIBRARY_PATH=$(brew --prefix)/lib" >> "$GITHUB_ENV"
      - name: Install Pango
        if: runner.os == 'Windows'
        shell: pwsh
        run: |
          C:\msys64\usr\bin\bash -lc "pacman -S --noconfirm mingw-w64-x86_64-pango"
          Add-Content $env:GITHUB_ENV "WEASYPRINT_DLL_DIRECTORIES=C:\msys64\mingw64\bin"

      - run: python -m pip install -e ".[test]"
      - run: pytest -n auto -ra

  checks:
    runs-on: ubuntu-latest
    timeout-minutes: 15
    steps:
      - uses: actions/checkout@v4
      - uses: actions/setup-python@v5
        with:
          python-version: "3.11"
          cache: pip
      - run: python -m pip install -e ".[dev]"
      - run: pre-commit run --all-files --show-diff-on-failure
      - run: mypy
      - run: mkdocs build --strict
