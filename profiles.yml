crossfoot:
  target: duckdb
  outputs:
    duckdb:
      type: duckdb
      # Scratch for a bare `dbt build`. What is committed lives under warehouse/.
      path: target/dev.duckdb
      threads: 2
      plugins:
        - module: crossfoot.plugin
