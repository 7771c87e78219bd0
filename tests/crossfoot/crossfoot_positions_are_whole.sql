{{ config(fail_calc='count(code)') }}

{{ crossfoot.position_findings(crossfoot.published_nodes() if crossfoot.positions_are_gated() else []) }}
