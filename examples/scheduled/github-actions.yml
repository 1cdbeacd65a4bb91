# Copy to .github/workflows/audit.yml. Set the repository variable REPORTGEN_GIT_URL to a clone of reportgen.
# The history is committed, since Actions drops a cache that has not been used for seven days.
name: Model audit
on:
  schedule:
    - cron: "0 6 * * 1"
  workflow_dispatch:
concurrency: model-audit
permissions:
  contents: write
jobs:
  audit:
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@v4
      - uses: actions/setup-python@v5
        with:
          python-version: "3.12"
      - run: pip install "git+$REPORTGEN_GIT_URL"
        env:
          REPORTGEN_GIT_URL: ${{ vars.REPORTGEN_GIT_URL }}
      - name: Audit
        run: reportgen run audit.toml --out audit.html --out audit.md
      - name: Show page one and keep the run, whatever the verdict
        if: ${{ !cancelled() && hashFiles('audit.md') != '' }}
        run: |
          cat audit.md >> "$GITHUB_STEP_SUMMARY"
          git add history/*.json
          git -c user.name=reportgen -c user.email=reportgen@example.com commit -m "Store the weekly audit"
          git push
      - uses: actions/upload-artifact@v4
        if: ${{ !cancelled() }}
        with:
          name: audit
          path: audit.html
