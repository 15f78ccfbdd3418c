name: test
on: [push, pull_request]
permissions:
  contents: read
jobs:
  test:
    runs-on: ubuntu-latest
    timeout-minutes: 30
    steps:
      - uses: actions/checkout@v4
      - uses: actions/setup-python@v5
        with:
          python-version: "3.11"
          cache: pip
          cache-dependency-path: |
            requirements.txt
            pyproject.toml
      - name: Install torch without CUDA
        run: |
          python -m venv .venv
          .venv/bin/pip install "torch<=2.13.0" --index-url https://download.pytorch.org/whl/cpu
      - run: make test
