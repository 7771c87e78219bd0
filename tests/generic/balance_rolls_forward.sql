{% test balance_rolls_forward(
    model, opening, closing, by=none, plus=none, less=none, compare_to=none, source_names=none, source_where=none,
    tolerance={}, currency=none, period=none
) %}
{{ config(fail_calc='count(case when _failed then 1 end)') }}
{% if not crossfoot.can_read_columns() %}{{ return(crossfoot.not_built()) }}{% endif %}

{% set plus, less = crossfoot.listed(plus), crossfoot.listed(less) %}
{% do crossfoot.required_names(plus + less, 'plus') %}
{% set balances = crossfoot.side('target', model) %}
{% set movements = crossfoot.side('source', compare_to or model, source_names, source_where) %}
{% set exact = ['integer', 'decimal'] %}
{% set opening = crossfoot.column_of(balances, opening, 'opening', exact) %}
{% set closing = crossfoot.column_of(balances, closing, 'closing', exact) %}

{% set parts = [] %}
{% for name in plus + less %}
    {% set is_plus = loop.index <= plus | length %}
    {% set column = crossfoot.column_of(movements, name, 'plus' if is_plus else 'less', exact) %}
    {% do parts.append({'sign': '+' if is_plus else '-', 'sql': column.sql}) %}
{% endfor %}

{% set currencies = crossfoot.currencies_of(movements, balances, currency, closing.name, currency is not none, (plus + less)[0]) %}
{% set can_open = crossfoot.is_in_currency(balances, [opening.name], currencies, currency, 'opening') %}
{% set can_move = crossfoot.is_in_currency(movements, plus + less, currencies, currency, 'plus' if not less else 'less') %}
{% set grain = crossfoot.grain_of(movements, balances, by, currencies, [currencies]) %}
{% set groups = grain | map(attribute='name') | list %}
{% set periods = crossfoot.periods_among(grain, period) %}
{% set measure = crossfoot.sum_measure(closing, currencies, crossfoot.tolerances(tolerance, [closing.name]).get(closing.name)) %}
{% set figure = crossfoot.quoted_name(closing.name) %}

{#- A statement leaves one of its debit and credit columns blank. Only a row with no amount at all is unknown. #}
{% set movement -%}
    case when ({{ parts | join(' is not null or ', 'sql') }} is not null) and {{ can_move }} then {{ crossfoot.widened(0) }}
    {%- for part in parts %} {{ part.sign }} coalesce({{ part.sql }}, 0){% endfor %} end
{%- endset %}

with balances as (
    {{ crossfoot.grouped_totals(balances, grain, [
        {'name': '_lines', 'target': 'count(*)'},
        {'name': '_opening', 'target': crossfoot.sum_or_unknown('case when ' ~ can_open ~ ' then ' ~ opening.sql ~ ' end')},
        {'name': '_closing', 'target': crossfoot.sum_or_unknown(closing.sql)},
    ]) }}
),

movements as (
    {{ crossfoot.grouped_totals(movements, grain, [{'name': '_moved', 'source': crossfoot.sum_or_unknown(movement)}]) }}
),

{#- An account needs exactly one balance line: movements with none fail even when they net to zero. #}
source_totals_1 as (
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

target_totals_1 as (
    select {% for name in groups %}{{ name }}, {% endfor %}_closing as {{ figure }} from balances
)

{%- if periods %},

successions as (
    select *
    from (
        {% set succession -%}
            over ({% for name in groups if name not in periods %}{{ 'partition by' if loop.first else ',' }} {{ name }} {% endfor -%}
            order by {{ periods | join(', ') }})
        {%- endset %}
        select *, lag(_closing) {{ succession }} as _carried, lag(_lines) {{ succession }} as _lines_before
        from balances
        where {{ periods | join(' is not null and ') }} is not null
    ) as ordered
    {#- A period with no single, whole balance row fails on its own. #}
    where _lines = 1 and _lines_before = 1 and _carried is not null and _opening is not null
)
{%- for role, value in [('source', '_carried'), ('target', '_opening')] %},

{{ role }}_totals_2 as (
    select {{ groups | join(', ') }}, {{ value }} as {{ crossfoot.quoted_name(opening.name) }} from successions
)
{%- endfor %}
{%- endif %}

select
    *,
    case
        when _failed and (source_value is null or target_value is null)
            then 'There is not exactly one balance row, or a balance or a movement is empty or in another currency'
    end as _detail
from ({{ crossfoot.compared_groups(grain, [measure], 1) }}) as compared
{%- if periods %}
union all
select *, case when _failed then 'The opening balance is not the closing balance of the period before' end
from ({{ crossfoot.compared_groups(grain, [dict(measure, name=opening.name)], 2) }}) as compared
{%- endif %}
{% endtest %}
