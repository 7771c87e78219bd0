{#-
A published table shows the rows of the run that the ledger last committed, so that one write switches them all.
If that run is not in this view's store, the view is of another release than the reader's ledger, and it fails.
The ledger comes first: an engine that opens tables one by one then finds the store no older than the ledger.
-#}
with live as (
    select
        coalesce(
            max(case when {{ field('body', 'stored_as', 'varchar') }} = {{ table.stored_as | literal }} then run_id end),
            {{ refuse }}({{ ('the release in view has no ' ~ table.name ~ ' with these columns. Try again: it was changed or removed by run ') | literal }} || coalesce(max(run_id), 'to come'))
        ) as run_id
    from {{ lines }}
    where kind = 'release_tables' and entry = (select max(entry) from {{ lines }} where kind = 'release_tables')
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
{# This part gives no row. It makes the engine ask the ledger even when the store is empty. #}
union all
select {% for type in columns.values() %}cast(null as {{ type }}){{ ', ' if not loop.last }}{% endfor %}{{ ', false' if is_label }}
from live
where run_id is null
