{#
Each row's fate is worked out here from its content, and each closing position from the versions that would be stored.
Neither takes the other's word, so a version that was lost, doubled or misplaced breaks the roll.
#}
{% macro roll_forward(datasets) %}
    {%- set steps = ['brought', 'recorded', 'started', 'ended', 'delivered', 'new', 'revised', 'repeated', 'replaced', 'deleted'] -%}
    {%- set queries = [] -%}
    {%- for dataset in datasets -%}
        {%- do queries.append(crossfoot.roll_entries(dataset)) -%}
    {%- endfor %}
    with entries as (
        select
            feed, dataset, _delivery_number, measure, currency,
            cast('recorded' as varchar) as step,
            closing as figure
        from {{ crossfoot.landing('recorded_positions') }}
        union all
        select * from ({{ crossfoot.union_of(queries) }}) as entries
    ),

    steps as (
        select
            feed, dataset, _delivery_number, measure, currency,
            {%- for step in steps %}
                {%- set total = "sum(case when step = '" ~ step ~ "' then figure end)" %}
                {{ total if step == 'recorded' else 'coalesce(' ~ total ~ ', 0)' }} as _{{ step }}{{ ',' if not loop.last }}
            {%- endfor %}
        from entries
        where measure = 'row count' or (currency is not null and figure is not null)
        group by feed, dataset, _delivery_number, measure, currency
    ),

    closed as (
        select
            steps.*,
            sum(_brought + _started - _ended)
                over (partition by feed, dataset, measure, currency order by _delivery_number) as closing
        from steps
    ),

    {#- A run opens with what the ledger says that the last one closed with. #}
    opened as (
        select closed.*, coalesce(_recorded, closing - _started + _ended) as opening from closed
    )

    select
        feed, dataset, _delivery_number, measure, currency,
        cast(opening as decimal(38, 0)) as opening,
        {%- for step in steps[4:] %}
            cast(_{{ step }} as decimal(38, 0)) as {{ crossfoot.quoted_name(step) }},
        {%- endfor %}
        cast(closing as decimal(38, 0)) as closing,
        opening + _delivered - _repeated - _replaced - _deleted <> closing
        or _delivered <> _new + _revised + _repeated as failed
    from opened
{% endmacro %}

{% macro roll_entries(dataset) %}
    {%- set money = [] -%}
    {%- for name in dataset.rolled -%}
        {%- do money.append(crossfoot.declared_column(dataset, name)) -%}
    {%- endfor -%}
    {%- set currencies = crossfoot.quoted_names(money | map(attribute='currency_column') | select | unique | list) -%}
    {%- set amounts = crossfoot.quoted_names(dataset.rolled) -%}
    {%- set landed = crossfoot.landing(dataset.table) -%}
    {%- set totals -%}
        {%- for name in currencies %}{{ name }}, {% endfor -%}
        {%- for name in amounts %}{{ crossfoot.exact_sum(name) }} as {{ name }}, {% endfor -%}
        count(*) as _rows
    {%- endset -%}
    {%- set figures = (currencies + amounts + ['_rows']) | join(', ') %}
    with held as (
        select _from, _until, _ends_deleted, {{ totals }}
        from {{ crossfoot.spans(dataset) }} as spans
        group by {{ (['_from', '_until', '_ends_deleted'] + currencies) | join(', ') }}
    ),

    moves as (
        select
            case
                when _step <> 'started' then _until
                else greatest(_from, {{ dataset.checkpoint + 1 }})
            end as _delivery_number,
            case when _step = 'started' and _from = {{ dataset.checkpoint }} then 'brought' else _step end as _step,
            {{ figures }}
        from held
        cross join (values ('started'), ('ended'), ('deleted')) as steps (_step)
        where _step = 'started' or (_step = 'ended' and _until is not null) or _ends_deleted

        union all

        select _delivery_number, _step, {{ figures }}
        from (
            select _delivery_number, {{ totals }}
            from {{ landed }}
            group by {{ (['_delivery_number'] + currencies) | join(', ') }}
        ) as delivered
        cross join (values ('delivered'){{ ", ('new')" if dataset.is_first }}) as steps (_step)

        {%- if not dataset.is_first %}
        union all

        select _delivery_number, _step, {{ totals }}
        from ({{ crossfoot.fates(dataset, currencies + amounts) }}) as fates
        group by {{ (['_delivery_number', '_step'] + currencies) | join(', ') }}
        {%- endif %}
    )

    select
        {{ crossfoot.quoted_text(dataset.feed) }} as feed,
        {{ crossfoot.quoted_text(dataset.name) }} as dataset,
        _delivery_number,
        _measure,
        case _measure
            when 'row count' then cast(null as varchar)
            {%- for column in money %}
                when '{{ column.name }}' then {{ crossfoot.declared_currency(column) }}
            {%- endfor %}
        end as currency,
        _step,
        case _measure
            when 'row count' then cast(_rows as decimal(38, 0))
            {%- for column in money %}
                when '{{ column.name }}' then cast({{ crossfoot.quoted_name(column.name) }} as decimal(38, 0))
            {%- endfor %}
        end as figure
    from moves
    cross join (values ('{{ (['row count'] + dataset.rolled) | join("'), ('") }}')) as measures (_measure)
{% endmacro %}

{# Each delivered row as new, revised or repeated, and beside a revised one the version that it replaced. #}
{% macro fates(dataset, columns) %}
    {%- set key = crossfoot.quoted_name(dataset.key_column) -%}
    select
        _delivery_number,
        {%- for name in columns %}
            case when _is_replaced then _was_{{ loop.index }} else {{ name }} end as {{ name }},
        {%- endfor %}
        case when _is_replaced then 'replaced' else _fate end as _step
    from (
        select
            landed._delivery_number,
            {%- for name in columns %}
                landed.{{ name }},
                spans.{{ name }} as _was_{{ loop.index }},
            {%- endfor %}
            case
                when spans._key is null then 'new'
                {%- for column in dataset.columns if column.name not in dataset.key %}
                    {%- set name = crossfoot.quoted_name(column.name) %}
                    when landed.{{ name }} is distinct from spans.{{ name }} then 'revised'
                {%- endfor %}
                else 'repeated'
            end as _fate
        from {{ crossfoot.spans(dataset) }} as spans
        right join {{ crossfoot.landing(dataset.table) }} as landed
            on spans._key = landed.{{ key }} and {{ crossfoot.is_current_after('spans', 'landed._delivery_number - 1') }}
    ) as met
    cross join (values (false), (true)) as sides (_is_replaced)
    where not _is_replaced or _fate = 'revised'
{% endmacro %}

{% macro roll_findings(rolled) %}
    {%- set subject = "measure || coalesce(' (' || currency || ' minor units)', '')" -%}
    {%- set expected = 'opening + delivered - repeated - replaced - deleted' %}
    select
        feed, dataset, _delivery_number,
        'ROLL_FORWARD_BREAK' as code,
        {{ subject }} as subject,
        {{ subject }} || ' does not roll forward: opening ' || cast(opening as varchar)
        || ', plus delivered ' || cast(delivered as varchar) || ', less repeats ' || cast(repeated as varchar)
        || ', replaced ' || cast(replaced as varchar) || ' and deleted ' || cast(deleted as varchar)
        || ', is ' || cast({{ expected }} as varchar) || ', and the replica would hold ' || cast(closing as varchar) as message,
        cast({{ expected }} as varchar) as source_value,
        cast(closing as varchar) as target_value,
        case when currency is null then {{ crossfoot.whole_number('(closing - (' ~ expected ~ '))') }} end as delta_count,
        case when currency is not null then {{ crossfoot.whole_number('(closing - (' ~ expected ~ '))') }} end as delta_minor,
        currency
    from {{ rolled }}
    where failed
{% endmacro %}
