{% macro grain_of(source, target, by, currency, all_currencies) %}
    {#- A column called `currency` in `by` stands for the amounts' currency only if that is what it is. -#}
    {% set is_other = [] %}
    {% for each in all_currencies if not each.is_constant %}
        {% for side in [source, target] if 'currency' in side.columns and side.columns.currency.sql != each[side.role] %}
            {% set traced = crossfoot.traced_column(side, side.columns.currency) %}
            {% do is_other.append(not traced.id or each[side.role] != 'cast(' ~ traced.id ~ ' as varchar)') %}
        {% endfor %}
    {% endfor %}

    {% set grain = [] %}
    {% for column in crossfoot.shared_key(source, target, by, 'by') %}
        {% set is_currency = column.name == 'currency' and true not in is_other %}
        {% set group = {'name': '"currency"' if is_currency else crossfoot.subject_name(column.name), 'family': column.family} %}
        {% for role in ['source', 'target'] %}
            {% do group.update({role: 'trim(' ~ column[role] ~ ')' if column.family == 'text' else column[role]}) %}
        {% endfor %}
        {% do grain.append(group) %}
    {% endfor %}
    {% if currency.varies and '"currency"' not in grain | map(attribute='name') %}
        {% do grain.append({'name': '"currency"', 'source': currency.source, 'target': currency.target}) %}
    {% endif %}
    {{ return(grain) }}
{% endmacro %}


{% macro sum_measure(column, currency, tolerance) %}
    {#- With no currency in sight, nothing says that a whole number is not money, and nothing shows it as money. -#}
    {% set may_be_money = currency.kind == 'number' and not currency.is_known and crossfoot.is_minor_units(column) %}
    {% set is_count = currency.kind == 'quantity' or (currency.kind == 'number' and crossfoot.is_minor_units(column)) %}
    {{ return({
        'name': column.name,
        'kind': 'count' if is_count and not may_be_money else 'sum',
        'minor': currency.kind == 'money' or may_be_money,
        'tolerance': tolerance,
        'currency': none if currency.kind != 'money' else currency.target if currency.is_constant else '"currency"',
    }) }}
{% endmacro %}


{# Sums whose currencies differ need different groups, so each such set is totalled on its own. #}
{% macro sums_by_currency(source, target, sums, quantities, tolerance, currency) %}
    {% set columns = crossfoot.shared_columns(source, target, sums, 'sums', ['integer', 'decimal']) %}
    {% set names = columns | map(attribute='name') | list %}
    {% set allowed = crossfoot.tolerances(tolerance, names) %}
    {% set counted = crossfoot.listed(quantities) | map('lower') | list %}
    {% for name in counted if name not in names %}
        {% do crossfoot.refuse('quantities', '`' ~ name ~ '` is not among `sums`') %}
    {% endfor %}
    {% set is_amount = quantities is not none or (currency is not none and names | length == 1) %}

    {% set sets, loose, beside = [], [], [] %}
    {% for column in columns %}
        {% set own = {'kind': 'quantity'} if column.name in counted
            else crossfoot.currencies_of(source, target, currency, column.name, is_amount) %}
        {% set measure = dict(
            crossfoot.sum_measure(column, own, allowed.get(column.name)),
            source=crossfoot.sum_or_unknown(column.source),
            target=crossfoot.sum_or_unknown(column.target)
        ) %}
        {% set alike = sets | selectattr('currency.source', 'eq', own.source) | selectattr('currency.target', 'eq', own.target) | list %}
        {% if own.kind == 'quantity' or not own.is_known %}
            {% do loose.append(measure) %}
            {% do beside.append(own) %}
        {% elif alike %}
            {% do alike[0].measures.append(measure) %}
        {% else %}
            {% do sets.append({'currency': own, 'measures': [measure]}) %}
        {% endif %}
    {% endfor %}
    {% if not sets %}
        {% set grouping = beside | selectattr('is_known') | first | default(none) %}
        {% do sets.append({'currency': grouping or crossfoot.currencies_of(source, target, currency, none), 'measures': []}) %}
    {% endif %}
    {#- Beside a currency, a difference in minor units would be read as being in it. -#}
    {% for measure in loose %}
        {% do sets[0].measures.append(dict(measure, kind='count') if measure.minor and sets[0].currency.is_known else measure) %}
    {% endfor %}
    {{ return(sets) }}
{% endmacro %}


{% macro compared_sets(source, target, by, sets, conditions={}, days=none) %}
{%- set selects = [] -%}
with
{%- for set in sets %}
{%- set number = loop.index %}
{%- set grain = crossfoot.grain_of(source, target, by, set.currency, sets | map(attribute='currency') | list) + ([days] if days else []) %}
{%- for side in [source, target] %}
{{ side.role }}_totals_{{ number }} as (
    {{ crossfoot.grouped_totals(side, grain, set.measures, conditions.get(side.role, 'true')) }}
){{ ',' if loop.first or number < sets | length }}
{%- endfor %}
{%- do selects.append(crossfoot.compared_groups(grain, set.measures, number, days and days.name)) %}
{%- endfor %}

{{ selects | join('\nunion all\n') }}
{% endmacro %}


{% macro grouped_totals(side, grain, measures, condition='true') %}
select
    {%- for group in grain %}
    _group_{{ loop.index }} as {{ group.name }},
    {%- endfor %}
    {%- for measure in measures %}
    {{ measure[side.role] }} as {{ crossfoot.quoted_name(measure.name) }}{{ ',' if not loop.last }}
    {%- endfor %}
from (
    select
        *
        {%- for group in grain %},
        {{ group[side.role] }} as _group_{{ loop.index }}
        {%- endfor %}
    from {{ side.rows }}
    where {{ side.in_scope }} and {{ condition }}
) as grouped
{% for group in grain %}{{ 'group by' if loop.first else ',' }} _group_{{ loop.index }}{% endfor %}
{% endmacro %}


{% macro compared_groups(grain, measures, number, event_date=none) %}
{%- set groups = grain | map(attribute='name') | list -%}
{%- set owner_by = crossfoot.rule_meta().get('owner_by') -%}
{%- set owner = owner_by and ('"currency"' if owner_by == 'currency' else crossfoot.subject_name(owner_by)) -%}
{%- if owner and owner not in groups -%}
    {%- do crossfoot.refuse('meta.crossfoot.owner_by', 'a total has one owner only if `' ~ owner_by ~ '` is in `by`') -%}
{%- endif -%}
select
    *
    {%- if event_date %},
    {{ event_date }} as event_date
    {%- endif %}
    {%- if owner %},
    cast({{ owner }} as varchar) as _owner_by
    {%- endif %}
from ({{ crossfoot.compare_totals('source_totals_' ~ number, 'target_totals_' ~ number, groups, measures) }}) as totals
{% endmacro %}
