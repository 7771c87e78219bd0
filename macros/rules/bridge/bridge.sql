{% macro bridge_columns(leading, has_owner) %}
    {{ return(
        leading
        + ['delta_count', 'delta_minor', 'currency', 'event_date', '_detail']
        + (['_owner_by'] if has_owner else [])
        + ['_kind', '_failed']
        + ['_source_day', '_source_currency', '_source_count', '_source_amount']
        + ['_target_day', '_target_currency', '_target_count', '_target_amount', '_target_date']
    ) }}
{% endmacro %}


{% macro bridge_select(columns, values) %}
select
    {%- for name in columns %}
    {{ values.get(name, 'null') }} as {{ name }}{{ ',' if not loop.last }}
    {%- endfor %}
{% endmacro %}


{% macro bridge_leg(role, condition, day, currency, count, amount) %}
    {% set leg = {} %}
    {% for part, value, type in [
        ('day', day, 'date'),
        ('currency', currency, 'varchar'),
        ('count', count, 'bigint'),
        ('amount', amount, 'decimal(38, 0)'),
    ] %}
        {% do leg.update({
            '_' ~ role ~ '_' ~ part: 'case when ' ~ condition ~ ' then cast(' ~ value ~ ' as ' ~ type ~ ') end'
        }) %}
    {% endfor %}
    {{ return(leg) }}
{% endmacro %}


{% macro record_leg(role, condition) %}
    {% set side = '_' ~ role %}
    {{ return(crossfoot.bridge_leg(role, condition, side ~ '_day', side ~ '_currency', 1, side ~ '_amount')) }}
{% endmacro %}


{# `records` have `_example`, which names one that is out of scope. #}
{% macro bridge_totals(columns, role, records) %}
{%- set leg = crossfoot.bridge_leg(role, 'true', '_day', '_currency', 'sum(_count)', 'sum(_amount)') -%}
{{ crossfoot.bridge_select(columns, dict(leg, _kind='_kind', _failed='false', _detail='min(_example)')) }}
from (
    select
        _day, _currency, _in_scope, count(*) as _count, {{ crossfoot.exact_sum('_amount') }} as _amount,
        min(case when not _in_scope then _example end) as _example
    from ({{ records }}) as records
    group by _day, _currency, _in_scope
) as days
cross join (values ('total'), ('out_of_scope')) as kinds (_kind)
where _kind = 'total' or not _in_scope
group by _kind, _day, _currency
{% endmacro %}


{# A bridge is of a calendar day, and people sign a business day. These steps lead from the one total to the other. #}
{% macro bridge_to_business_day(columns, records) %}
{%- set day = "case _kind when 'to_next_day' then _day else _date end" -%}
{%- set leg = crossfoot.bridge_leg('target', 'true', '_on', '_currency', 'count(*)', crossfoot.exact_sum('_amount')) -%}
{{ crossfoot.bridge_select(columns, dict(leg, _kind='_kind', _failed='false')) }}
from (
    select {{ day }} as _on, _kind, _currency, _amount
    from ({{ records }}) as records
    cross join (values ('to_next_day'), ('from_day_before')) as kinds (_kind)
    where _date <> _day
) as moved
group by _kind, _on, _currency
{% endmacro %}


{# The rule's key or, where that is empty, the side's own. Only a side with a `where` has records that need one. #}
{% macro record_example(side, key) %}
    {% set columns = [side.columns[key[0]]] + crossfoot.naming_columns(side)[:1] if side.in_scope != 'true' else [] %}
    {% set texts = [] %}
    {% for column in columns %}
        {% do texts.append(crossfoot.quoted_text(column.name ~ ': ') ~ ' || ' ~ crossfoot.as_text(column.sql)) %}
    {% endfor %}
    {{ return('coalesce(' ~ texts | join(', ') ~ ', null)' if texts else 'cast(null as varchar)') }}
{% endmacro %}
