site_name: reportgen
site_description: Statistical audits of machine-learning models, as HTML and PDF
strict: true
use_directory_urls: false  # so that the built site also opens straight from the disk

# The hook gives each page its path in the repository, so the paths below start at the root.
hooks: [tools/site_hooks.py]
watch: [README.md, CHANGELOG.md, CONTRIBUTING.md, examples]

theme:
  name: readthedocs
  highlightjs: false  # it would be fetched from another host

validation:
  omitted_files: warn
  absolute_links: warn
  unrecognized_links: warn
  anchors: warn

not_in_nav: /reportgen/
nav:
  - Home: README.md
  - Start:
      - docs/tutorial.md
      - docs/reading.md
  - Use:
      - docs/inputs.md
      - docs/large-tables.md
      - docs/tasks.md
      - docs/rates.md
      - docs/follow-up.md
      - docs/models.md
      - docs/networks.md
      - docs/python.md
      - docs/report.md
      - docs/finishing.md
      - docs/mistakes.md
      - docs/scheduling.md
      - docs/monitoring.md
      - docs/portfolio.md
      - docs/verifying.md
  - Methods:
      - docs/intervals.md
      - docs/analyses.md
      - docs/importance.md
      - docs/groups.md
      - docs/grades.md
      - docs/choosing.md
      - docs/stability.md
  - Reference:
      - docs/options.md
      - docs/metrics.md
      - docs/findings.md
      - API: docs/api.md
      - CHANGELOG.md
  - Measurements:
      - docs/studies/README.md
      - Coverage: docs/studies/coverage.md
      - Real data: docs/studies/real-data.md
      - Findings: docs/studies/findings.md
      - Refits: docs/studies/refits.md
      - Groups: docs/studies/groups.md
      - Grades: docs/studies/grades.md
      - Choice: docs/studies/choice.md
      - Training runs: docs/studies/runs.md
      - A checked judge: docs/studies/checked.md
      - Ensembles: docs/studies/ensembles.md
      - Importance: docs/studies/importance.md
      - Settling: docs/studies/settling.md
      - Monitoring: docs/studies/monitoring.md
      - Rates: docs/studies/rates.md
      - Follow-up: docs/studies/follow-up.md
      - docs/performance.md
  - Develop:
      - CONTRIBUTING.md
      - docs/development.md
