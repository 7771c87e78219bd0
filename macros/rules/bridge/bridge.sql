{% macro bridge_columns(leading, has_owner) %}
    {{ return(
        leading
        + ['delta_count', 'delta_minor', 'currency', 'event_date', '_detail']
        + (['_owner_by'] if has_owner else [])
        + ['_kind', '_failed']
        + ['_source_day', '_source_currency', '_source_count', '_source_amount']
        + ['_target_day', '_target_currency', '_target_count', '_target_amount']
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


{% macro bridge_totals(columns, role, records) %}
{%- set leg = crossfoot.bridge_leg(role, 'true', '_day', '_currency', 'sum(_count)', 'sum(_amount)') -%}
{{ crossfoot.bridge_select(columns, dict(leg, _kind='_kind', _failed='false')) }}
from (
    select _day, _currency, _in_scope, count(*) as _count, {{ crossfoot.exact_sum('_amount') }} as _amount
    from ({{ records }}) as records
    group by _day, _currency, _in_scope
) as days
cross join (values ('total'), ('out_of_scope')) as kinds (_kind)
where _kind = 'total' or not _in_scope
group by _kind, _day, _currency
{% endmacro %}
