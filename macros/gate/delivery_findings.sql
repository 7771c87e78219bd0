{% macro delivery_findings(datasets, totals, rolled, balances) %}
    {%- set arrived = datasets | selectattr('arrived') | list -%}
    {%- set checks = [] -%}
    {%- for dataset in arrived -%}
        {%- do checks.extend(crossfoot.checks_for(dataset)) -%}
    {%- endfor -%}
    {%- set no_delta = 'cast(null as bigint) as delta_count, cast(null as bigint) as delta_minor, cast(null as varchar) as currency' %}
    with checked as (
        {{ crossfoot.control_findings(arrived, totals) }}
        {%- if arrived %}
            union all
            {{ crossfoot.roll_findings(rolled) }}
        {%- endif %}
        {%- if arrived | selectattr('proofs') | list %}
            union all
            {{ crossfoot.balance_findings(balances) }}
        {%- endif %}
        {%- if checks %}
            union all
            select found.*, {{ no_delta }} from ({{ crossfoot.union_of(checks) }}) as found
        {%- endif %}
    ),

    ranked as (
        select
            checked.*,
            max(case when code = 'DUPLICATE_KEY' then 1 else 0 end)
                over (partition by feed, dataset, _delivery_number, subject) as is_duplicated,
            max(case when code in ('DUPLICATE_KEY', 'KEY_MISSING') then 1 else 0 end)
                over (partition by feed, dataset order by _delivery_number) as has_unplaced_rows,
            row_number() over (partition by feed, dataset, _delivery_number, code order by subject) as nth
        from checked
    )

    select
        case ranked.code when 'ROLL_FORWARD_BREAK' then 'pipeline' when 'SEQUENCE_GAP' then 'transfer' else 'data' end as failure_class,
        ranked.code,
        ranked.feed,
        deliveries.delivery,
        ranked.dataset,
        ranked.subject,
        ranked.feed || ' delivery ' || deliveries.delivery || ', ' || ranked.dataset || ': ' || ranked.message as message,
        ranked.source_value,
        ranked.target_value,
        ranked.delta_count,
        ranked.delta_minor,
        ranked.currency
    from ranked
    left join {{ crossfoot.deliveries() }} as deliveries
        on ranked.feed = deliveries.feed and ranked._delivery_number = deliveries.number
    {#- A key held twice has no one version to judge, and rows that cannot be placed leave no position to prove. #}
    where
        (ranked.is_duplicated = 0 or ranked.code = 'DUPLICATE_KEY')
        and (ranked.has_unplaced_rows = 0 or ranked.code not in ('ROLL_FORWARD_BREAK', 'BALANCE_BREAK', 'OVERLAP_MISMATCH'))
        {#- The checks for a file that has come before miss the same lines as the others, and one remedy is enough. #}
        and (ranked.code <> 'OVERLAP_MISMATCH' or nth = 1 or (subject not like '%, as in %' and subject not like '%, sent again'))

    union all

    select
        failure_class, code, feed, delivery, dataset, subject, message,
        cast(null as varchar), cast(null as varchar), {{ no_delta }}
    from {{ crossfoot.landing('intake_failures') }}
{% endmacro %}
