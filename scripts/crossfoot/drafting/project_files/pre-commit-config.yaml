# `pre-commit install` turns these on. They use the dbt and crossfoot commands on your PATH.
default_install_hook_types: [pre-commit, pre-push]

repos:
  - repo: local
    hooks:
      - id: dbt-parse
        name: dbt can read the project
        entry: dbt parse --quiet
        language: system
        files: \.(sql|ya?ml)$
        pass_filenames: false
        stages: [pre-commit]

      - id: crossfoot-check
        name: the project would publish
        entry: crossfoot check
        language: system
        files: \.(sql|ya?ml|csv)$
        pass_filenames: false
        stages: [pre-push]
        verbose: true
