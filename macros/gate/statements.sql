{# One row for each delivery and account: the balance that it closes with, and what it does to the stored lines. #}
{% macro statements(dataset, proof) %}
    {%- set statement = '_delivery_number, _group' -%}
    {%- set group = crossfoot.group_text(proof.grain) -%}
    {%- set day = crossfoot.day_of_line(dataset) -%}
    {%- set grain = crossfoot.quoted_names(proof.grain) -%}
    {%- set is_current = crossfoot.is_current_after('held', 'chained._delivery_number') %}
    with parts as (
        select
            stated.*,
            row_number() over (partition by {{ statement }} order by _closing is null, _day, _file, _line, _closing) as _nth,
            count(_closing) over (partition by {{ statement }}) as _parts
        from ({{ crossfoot.stated_balances(dataset, proof) }}) as stated
    ),

    {#- Parts that join up cancel each other's ends, whatever their order. What is left over is the closing. #}
    ends as (
        select
            {{ statement }}, _currency,
            case _sign when 1 then _closing else _opening end as _balance,
            sum(case when _closing is not null then _sign else 0 end) as _surplus,
            bool_or(_sign = 1 and _nth in (1, _parts)) as _is_outermost,
            min(_problem) as _problem
        from parts
        cross join (values (1), (-1)) as signs (_sign)
        group by {{ statement }}, _currency, case _sign when 1 then _closing else _opening end
    ),

    chained as (
        select
            {{ statement }}, _currency,
            coalesce(max(case when _surplus > 0 then _balance end), max(case when _is_outermost then _balance end)) as _closing,
            coalesce(min(case when _surplus > 0 then _balance end), min(case when _is_outermost then _balance end)) as _other_closing,
            sum({{ crossfoot.widened('_balance') }} * _surplus) as _stated_change,
            coalesce(
                min(_problem),
                case
                    when count(_balance) = 0 then 'it states no balance'
                    when sum(greatest(_surplus, 0)) > 1 then 'its statements do not join up: one does not open with the closing balance of another'
                end
            ) as _problem
        from ends
        group by {{ statement }}, _currency
    ),

    delivered as (
        select _delivery_number, {{ group }} as _group, min({{ day }}) as _first_day, max({{ day }}) as _last_day, count(*) as _rows
        from {{ crossfoot.landing(dataset.table) }}
        where {{ crossfoot.covered(proof) }}
        group by {{ (['_delivery_number'] + grain) | join(', ') }}
    ),

    held as (
        select
            {{ group }} as _group, _day, _from, _until, _ends_deleted,
            coalesce({{ crossfoot.exact_sum(crossfoot.quoted_name(proof.amount)) }}, 0) as _amount,
            count(*) as _rows
        from (select spans.*, {{ day }} as _day from {{ crossfoot.spans(dataset) }} as spans) as spans
        where {{ crossfoot.covered(proof) }}
        group by {{ (['_day', '_from', '_until', '_ends_deleted'] + grain) | join(', ') }}
    )

    select
        {{ crossfoot.quoted_text(dataset.feed) }} as feed,
        {{ crossfoot.quoted_text(dataset.name) }} as dataset,
        {{ crossfoot.quoted_text(proof.name) }} as proof,
        chained._group as balance_group,
        chained._delivery_number,
        chained._currency as currency,
        {{ crossfoot.balance_figure('chained._closing - chained._stated_change') }} as opening,
        {{ crossfoot.balance_figure('chained._closing') }} as closing,
        {{ crossfoot.balance_figure('chained._other_closing') }} as other_closing,
        {%- set added -%}
            case
                when held._from = chained._delivery_number then held._amount
                {%- if dataset.mode == 'snapshot' %}
                    {#- Lines that have left a snapshot's window still happened. #}
                    when held._ends_deleted and not coalesce(held._day >= delivered._first_day, false) then 0
                {%- endif %}
                when held._until = chained._delivery_number then -held._amount
            end
        {%- endset %}
        {{ crossfoot.balance_figure('coalesce(sum(' ~ added ~ '), 0)') }} as added,
        {{ crossfoot.balance_figure('sum(case when ' ~ is_current ~ ' and held._day > delivered._last_day then held._amount end)') }} as later,
        count(case when chained._delivery_number in (held._from, held._until) then 1 end) > 0 as changes_lines,
        coalesce(
            sum(case when {{ is_current }} and not coalesce(held._day > delivered._last_day, false) then held._rows end) = delivered._rows,
            false
        ) as starts_history,
        {{ 'true' if proof.column else 'false' }} as is_running,
        chained._problem as problem,
        case when chained._delivery_number = {{ dataset.checkpoint }} then true end as was_latest
    from chained
    left join delivered on chained._delivery_number = delivered._delivery_number and chained._group = delivered._group
    left join held on chained._group = held._group
    group by
        chained._delivery_number, chained._group, chained._currency, chained._closing, chained._other_closing,
        chained._stated_change, chained._problem, delivered._rows
{% endmacro %}

{% macro balance_figure(value) -%}
    cast({{ value }} as decimal(38, 9))
{%- endmacro %}
