{% test balance_rolls_forward(
    model, opening, closing, by=none, plus=none, less=none, compare_to=none, source_names=none, source_where=none,
    tolerance={}, currency=none
) %}
{{ config(fail_calc='count(case when _failed then 1 end)') }}
{% if not crossfoot.can_read_columns() %}{{ return(crossfoot.not_built()) }}{% endif %}

{% set plus, less = crossfoot.listed(plus), crossfoot.listed(less) %}
{% do crossfoot.required_names(plus + less, 'plus') %}
{% set balances = crossfoot.side('target', model) %}
{% set movements = crossfoot.side('source', compare_to or model, source_names, source_where) %}
{% set currency = crossfoot.currencies_of(movements, balances, currency, [opening, closing] + plus + less) %}
{% set grain = crossfoot.grain_of(movements, balances, by, currency) %}
{% set groups = grain | map(attribute='name') | list %}
{% set exact = ['integer', 'decimal'] %}
{% set opening = crossfoot.column_of(balances, opening, 'opening', exact) %}
{% set closing = crossfoot.column_of(balances, closing, 'closing', exact) %}
{% set figure = crossfoot.quoted_name(closing.name) %}

{% set parts = [] %}
{% for name in plus + less %}
    {% set is_plus = loop.index <= plus | length %}
    {% set column = crossfoot.column_of(movements, name, 'plus' if is_plus else 'less', exact) %}
    {% do parts.append({'sign': '+' if is_plus else '-', 'sql': column.sql}) %}
{% endfor %}
{#- A statement leaves one of its debit and credit columns blank. Only a row with no amount at all is unknown. #}
{% set movement -%}
    case when {{ parts | join(' is not null or ', 'sql') }} is not null then {{ crossfoot.widened(0) }}
    {%- for part in parts %} {{ part.sign }} coalesce({{ part.sql }}, 0){% endfor %} end
{%- endset %}

with balances as (
    {{ crossfoot.grouped_totals(balances, grain, [
        {'name': '_lines', 'target': 'count(*)'},
        {'name': '_opening', 'target': crossfoot.sum_or_unknown(opening.sql)},
        {'name': '_closing', 'target': crossfoot.sum_or_unknown(closing.sql)},
    ]) }}
),

movements as (
    {{ crossfoot.grouped_totals(movements, grain, [{'name': '_moved', 'source': crossfoot.sum_or_unknown(movement)}]) }}
),

{#- An account needs exactly one balance line: movements with none fail even when they net to zero. #}
source_totals as (
    select
        {%- for name in groups %}
        {{ name }},
        {%- endfor %}
        case when sum(_lines) = 1 then {{ crossfoot.sum_or_unknown('_amount') }} end as {{ figure }}
    from (
        select {% for name in groups %}{{ name }}, {% endfor %}_lines, _opening as _amount from balances
        union all
        select {% for name in groups %}{{ name }}, {% endfor %}0, _moved from movements
    ) as entries
    {% if groups %}group by {{ groups | join(', ') }}{% endif %}
),

target_totals as (
    select {% for name in groups %}{{ name }}, {% endfor %}_closing as {{ figure }} from balances
)

select
    *,
    case
        when _failed and (source_value is null or target_value is null)
            then 'There is not exactly one balance row, or a balance or a movement is empty'
    end as _detail
from ({{ crossfoot.compared_groups(grain, [{
    'name': closing.name,
    'kind': 'sum',
    'minor': crossfoot.is_minor_units(closing),
    'tolerance': crossfoot.tolerances(tolerance, [closing.name]).get(closing.name),
    'currency': '"currency"' if currency.varies else currency.target,
}]) }}) as compared
{% endtest %}
