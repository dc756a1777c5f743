site_name: pyrank
site_description: Turn several judges' rankings into one, and say how sure that order is
use_directory_urls: false

theme:
  name: material
  font: false
  features: [content.code.copy, navigation.sections]

nav:
  - Start: index.md
  - Guides:
      - guides/web.md
      - guides/competition.md
      - guides/funding.md
      - guides/llm-judges.md
      - guides/rules.md
  - Topics:
      - files.md
      - selection.md
      - report.md
      - model.md
      - fitting.md
      - comparisons.md
      - leaderboards.md
      - judges.md
      - decisions.md
      - rules.md
      - ordering.md
      - tournaments.md
      - studies.md
  - Reference:
      - command.md
      - api.md
      - benchmarks.md
      - architecture.md

markdown_extensions:
  - pymdownx.superfences
  - toc: { permalink: true }

plugins:
  - search
  - mkdocstrings:
      handlers:
        python:
          paths: [.]
          options:
            docstring_style: numpy
            filters: ["!^_"]
            heading_level: 3
            members_order: source
            separate_signature: true
            show_root_full_path: false
            show_root_heading: true
            show_source: false
