{% macro grain_of(source, target, by, currency) %}
    {% set grain = [] %}
    {% for column in crossfoot.shared_key(source, target, by, 'by') %}
        {% set group = {'name': '"currency"' if column.name == 'currency' else crossfoot.subject_name(column.name)} %}
        {% for role in ['source', 'target'] %}
            {% do group.update({role: 'trim(' ~ column[role] ~ ')' if column.family == 'text' else column[role]}) %}
        {% endfor %}
        {% do grain.append(group) %}
    {% endfor %}
    {% if currency.varies and '"currency"' not in grain | map(attribute='name') %}
        {% do grain.append({'name': '"currency"', 'source': currency.source, 'target': currency.target}) %}
    {% elif currency.varies and source.columns['currency'].sql != currency.source %}
        {% do crossfoot.refuse('by', '`currency` is not the currency of the amounts; rename that column') %}
    {% endif %}
    {{ return(grain) }}
{% endmacro %}


{% macro summed_measures(source, target, sums, tolerance, currency) %}
    {% set columns = crossfoot.shared_columns(source, target, sums, 'sums', ['integer', 'decimal']) %}
    {% set allowed = crossfoot.tolerances(tolerance, columns | map(attribute='name') | list) %}
    {% set measures = [] %}
    {% for column in columns %}
        {% do measures.append({
            'name': column.name,
            'kind': 'sum',
            'minor': crossfoot.is_minor_units(column),
            'tolerance': allowed.get(column.name),
            'currency': '"currency"' if currency.varies else currency.target,
            'source': crossfoot.sum_or_unknown(column.source),
            'target': crossfoot.sum_or_unknown(column.target),
        }) %}
    {% endfor %}
    {{ return(measures) }}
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


{% macro compared_groups(grain, measures, event_date=none) %}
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
from ({{ crossfoot.compare_totals('source_totals', 'target_totals', groups, measures) }}) as totals
{% endmacro %}
