{#-
A published table shows the rows of the run that the ledger last committed, so that one write switches them all.
If that run is not in this view's store, the view is of another release than the reader's ledger, and it fails.
The ledger comes first: an engine that opens tables one by one then finds the store no older than the ledger.
-#}
{% set stale = 'the release in view has no ' ~ table.name ~ ' with these columns; query it again in a new transaction. That release is of run ' %}
with live as (
    select
        coalesce(
            max(case when is_ours then run_id end),
            {{ refuse }}({{ stale | literal }} || coalesce(max(run_id), 'none'))
        ) as run_id
    from (
        select run_id, {{ field('body', 'stored_as', 'varchar') }} = {{ table.stored_as | literal }} as is_ours
        from {{ lines }}
        where kind = 'release_tables'
        order by entry desc, is_ours desc
        limit 1
    ) as newest
)

select
    {% for name in columns %}
    stored.{{ name | identifier }}{{ ',' if not loop.last }}
    {% endfor %}
    {% if is_label %}
    , coalesce(current_timestamp > stored.stale_at, false) as stale
    {% endif %}
from {{ store }} as stored
where stored._crossfoot_run = (select run_id from live)
{# What follows changes no row. It makes the engine ask the ledger even when the store gives none. #}
{% if adapter == 'postgres' %}
    and (select run_id from live) is not null
{% else %}
union all
select {% for type in columns.values() %}cast(null as {{ type }}){{ ', ' if not loop.last }}{% endfor %}{{ ', false' if is_label }}
from live
where run_id is null
{% endif %}
