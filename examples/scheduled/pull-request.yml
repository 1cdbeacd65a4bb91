# Copy to .github/workflows/model-gate.yml. Set the repository variable REPORTGEN_GIT_URL to a clone of reportgen.
# predict.py scores the fixed test set; baseline.csv holds the same rows as the main branch scores them.
name: Model gate
on: pull_request
permissions:
  contents: read
  pull-requests: write
jobs:
  gate:
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@v4
      - uses: actions/setup-python@v5
        with:
          python-version: "3.12"
      - run: pip install "git+$REPORTGEN_GIT_URL" -r requirements.txt
        env:
          REPORTGEN_GIT_URL: ${{ vars.REPORTGEN_GIT_URL }}
      - run: python predict.py > predictions.csv
      - name: Audit
        run: >-
          reportgen audit predictions.csv --truth outcome --score risk --reference baseline.csv
          --require "roc_auc >= reference - 0.01" --require "no performance-drop"
          --out audit.md --out audit.xml --out audit.html
      - name: Post page one, whatever the verdict
        if: ${{ !cancelled() && hashFiles('audit.md') != '' }}
        run: gh pr comment "$NUMBER" --body-file audit.md --edit-last --create-if-none
        env:
          GH_TOKEN: ${{ github.token }}
          NUMBER: ${{ github.event.pull_request.number }}
      - uses: actions/upload-artifact@v4
        if: ${{ !cancelled() }}
        with:
          name: audit
          path: audit.*
