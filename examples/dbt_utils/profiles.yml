shop:
  target: duckdb
  outputs:
    duckdb:
      type: duckdb
      path: target/dev.duckdb
      plugins:
        - module: crossfoot.plugin
