# The checks of `make lint`, on the files of a commit. Run `make lint` once first, to create .venv.
repos:
  - repo: local
    hooks:
      - id: ruff-check
        name: ruff check
        entry: .venv/bin/ruff check --fix --force-exclude
        language: system
        types: [python]

      - id: ruff-format
        name: ruff format
        entry: .venv/bin/ruff format --force-exclude
        language: system
        types: [python]

      - id: mypy
        name: mypy
        entry: .venv/bin/mypy
        language: system
        files: ^scripts/.*\.py$
        pass_filenames: false

      - id: sqlfluff
        name: sqlfluff lint
        entry: .venv/bin/sqlfluff lint
        language: system
        files: ^(models|tests|macros)/.*\.sql$
        require_serial: true
