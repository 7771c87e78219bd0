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

    # Needs crossfoot[postgres].
    postgres:
      type: postgres
      host: "{{ env_var('CROSSFOOT_HOST') }}"
      port: "{{ env_var('CROSSFOOT_PORT', '5432') | as_number }}"
      user: "{{ env_var('CROSSFOOT_USER') }}"
      password: "{{ env_var('DBT_ENV_SECRET_CROSSFOOT_PASSWORD') }}"
      dbname: "{{ env_var('CROSSFOOT_DATABASE') }}"
      # Scratch for a bare `dbt build`, as on Trino below.
      schema: "{{ env_var('CROSSFOOT_SCHEMA', 'dev') }}"
      threads: 4

    # Needs crossfoot[trino], an Iceberg catalog, and CROSSFOOT_STAGING_DIR: a folder that the cluster reads.
    trino:
      type: trino
      method: "{{ env_var('CROSSFOOT_TRINO_METHOD', 'ldap') }}"
      host: "{{ env_var('CROSSFOOT_HOST') }}"
      port: "{{ env_var('CROSSFOOT_PORT', '443') | as_number }}"
      user: "{{ env_var('CROSSFOOT_USER') }}"
      password: "{{ env_var('DBT_ENV_SECRET_CROSSFOOT_PASSWORD', '') }}"
      cert: true
      catalog: "{{ env_var('CROSSFOOT_DATABASE', 'iceberg') }}"
      schema: "{{ env_var('CROSSFOOT_SCHEMA', 'dev') }}"
      threads: 4
