"""The only importer of dbt: a project and its target, its parse, its build, and its way of connecting.

dbt's public interface is `dbtRunner`, its events and its results. Crossfoot also relies on the private things below, so
look at each of them before admitting a new release of dbt. `make test-dbt-next` tries them all.

`project`
    `ProfileRenderer` and `set_invocation_context`, to fill in a profile without a parse.
    `Profile._credentials_from_profile`.
`catalogue`, `record_columns`
    The parsed `Manifest`. Its nodes are read and changed in place, here and in `publishing.build`, and are then built.
`invocation`
    `dbt.config.profile.read_profile`, replaced so that the changed profile never reaches the disk.
    `FACTORY.lookup_adapter`, and that adapter's `Relation`, `render_raw_*_constraints` and `cancel_open_connections`.
    `Hook` and `Manifest.build_flat_graph`.
    That an event about an error is fired while the error is being handled, and `get_node_info` then names the node.
`flags`
    `click.Option.resolve_envvar_value`, replaced so that no variable sets a flag.
    `get_flags` and `get_invocation_context().recorder`, to see what dbt really ran with.
`interception`
    `SQLConnectionManager.add_query` and `BaseAdapter.get_relation`, replaced so that each statement is screened.
`parse_cache`
    `read_files.load_source_file` and `ManifestLoader.safe_update_project_parser_files_partially`, both replaced.
    `PartialParsing.skip_parsing` and `FileHash`.
`connections`
    Each adapter's `ConnectionManager.open`, and dbt-duckdb's `Environment`.
`duckdb_plugin`
    That the adapter's `get_macro_resolver` is the whole manifest by the time that it connects.
"""
