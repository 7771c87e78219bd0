{% macro first_day_compared(sides, comparison, progress, window_days, changed_at) %}
    {% if window_days is none %}
        {{ return(crossfoot.refuse('changed_at', 'it is only read with `window_days`') if changed_at else none) }}
    {% elif not progress %}
        {% do crossfoot.refuse('window_days', 'a window needs `event_time`') %}
    {% endif %}
    {% set window_days = crossfoot.whole_argument(window_days, 'window_days') %}
    {#- Counted from the last commit, so that a backlog cannot push a carried record out of the window unseen. -#}
    {% set days = [progress.source.committed, progress.target.committed] %}
    {% if none in days %}
        {{ return(none) }}
    {% endif %}
    {% set first_day = crossfoot.date_literal(days | min, 1 - window_days) %}
    {#- Unless a change to a dataset touches only the rows with its own key, all are compared after one. -#}
    {% for side in sides %}
        {% for dataset in side.datasets if not crossfoot.gives_the_key(dataset, side, comparison) %}
            {% if run_query(crossfoot.delivered_keys(dataset, ['1'], first_day) ~ ' limit 1').rows %}
                {{ return(none) }}
            {% endif %}
        {% endfor %}
    {% endfor %}
    {{ return(first_day) }}
{% endmacro %}


{% macro key_in(dataset, side, comparison) %}
    {% set history = crossfoot.column_types(dataset.relation_name) %}
    {% set parts = [] %}
    {% for part in comparison.key %}
        {% set column = side.columns[part.name] %}
        {% if crossfoot.type_family(history.get(column.name)) == column.family %}
            {% do parts.append(crossfoot.quoted_name(column.name)) %}
        {% endif %}
    {% endfor %}
    {{ return(parts if parts | length == comparison.key | length else none) }}
{% endmacro %}


{# A column of the same name is not enough: a model may have put another in its place. #}
{% macro gives_the_key(dataset, side, comparison) %}
    {% for part in comparison.key %}
        {% set column = side.columns[part.name] %}
        {% set copied = crossfoot.traced_column(side, column).get('copies', []) | selectattr('0', 'eq', dataset.unique_id) %}
        {% if copied | map(attribute='1') | list != [column.name] %}
            {{ return(false) }}
        {% endif %}
    {% endfor %}
    {% set behind = [] %}
    {% for node in crossfoot.with_ancestors(crossfoot.nodes_named(side.relation)) %}
        {% if dataset.unique_id in crossfoot.with_ancestors(crossfoot.parents_of(node)) | map(attribute='unique_id') %}
            {% do behind.append(node) %}
        {% endif %}
    {% endfor %}
    {% for node in behind if crossfoot.may_mix_records(node, dataset, behind) %}
        {{ return(false) }}
    {% endfor %}
    {{ return(crossfoot.key_in(dataset, side, comparison) is not none) }}
{% endmacro %}


{# A credit note changes its invoice's row only through a second reading of the dataset, or a look at other rows. #}
{% macro may_mix_records(node, dataset, behind) %}
    {% if node.language != 'sql' or node.resource_type != 'model' %}
        {{ return(true) }}
    {% endif %}
    {% set re, written = modules.re, crossfoot.model_sql(node) %}
    {% set reads = re.findall('/\\* crossfoot \\w+ ' ~ re.escape(dataset.unique_id) ~ ' \\*/', written) %}
    {% set sql = re.sub('(?s)/\\* crossfoot (current|past|history) .*?/\\* crossfoot end \\*/', 'guarded', written) %}
    {% for other in behind if other.unique_id != node.unique_id and other.relation_name %}
        {% set name = crossfoot.mentions(sql, other) %}
        {% do reads.extend(re.findall(re.escape(name) ~ '(?!\\w)', sql) if name else []) %}
    {% endfor %}
    {% set text = crossfoot.flattened(sql).values() | join(';') %}
    {% for step in re.findall('(\\w+) (?:#\\d+ )?as (?:(?:not )?materialized )?#', text) %}
        {% if re.findall('(?:\\bfrom |\\bjoin |,)' ~ step ~ '\\b(?!\\.| (?:#\\d+ )?as (?:(?:not )?materialized )?#)', text) | length > 1 %}
            {{ return(true) }}
        {% endif %}
    {% endfor %}
    {{ return(reads | length != 1 or re.search('\\b(over|qualify|distinct on|limit|fetch|recursive)\\b', text) is not none) }}
{% endmacro %}


{% macro is_before(time, first_day) -%}
    coalesce({{ crossfoot.date_by_cutoff(time) }} < {{ first_day }}, false)
{%- endmacro %}


{% macro window_keys(sides, comparison, first_day, changed_at) %}
{%- set key = comparison.key_aliases | join(', ') -%}
select {{ key }}, bool_or(_revised) as _revised
from (
    {%- for side in sides %}
    select {{ key }}, false as _revised
    from {{ side.role }}_rows
    where not {{ crossfoot.is_before('_event', first_day) }}
    union all
    {{ crossfoot.changed_keys(side, comparison, first_day, changed_at) }}
    {{ 'union all' if not loop.last }}
    {%- endfor %}
) as touched
group by {{ key }}
{% endmacro %}


{% macro changed_keys(side, comparison, first_day, changed_at) %}
    {% set queries = [] %}
    {% for dataset in side.datasets %}
        {% set parts = crossfoot.key_in(dataset, side, comparison) %}
        {% if parts %}
            {% do queries.append(crossfoot.delivered_keys(dataset, parts, first_day)) %}
        {% endif %}
    {% endfor %}

    {% if changed_at and changed_at | lower in side.columns %}
        {% set query %}
            select {{ comparison.key_aliases | join(', ') }}, {{ crossfoot.is_before('_event', first_day) }}
            from {{ side.role }}_rows
            where not {{ crossfoot.is_before('_changed', first_day) }}
        {% endset %}
        {% do queries.append(query) %}
    {% endif %}

    {% if not queries %}
        {% do crossfoot.refuse(
            'window_days',
            'a change to an old record of the ' ~ side.role ~ ' would go unseen, since no feed dataset behind it has '
            ~ 'the key columns. Name its last-changed column in `changed_at`, or compare without a window'
        ) %}
    {% endif %}
    {{ return(queries | join('\nunion all\n')) }}
{% endmacro %}


{% macro delivered_keys(dataset, key, first_day) %}
{%- set deliveries = crossfoot.deliveries() ~ ' where feed = ' ~ crossfoot.quoted_text(dataset.source_name) -%}
{%- set is_recent -%}
    _delivery_number >= (
        select min(number) from {{ deliveries }} and (pending or not {{ crossfoot.is_before('as_of', first_day) }})
    )
{%- endset -%}
select {{ key | join(', ') }}, _revision > 1 as _revised
from {{ dataset.relation_name }}
{#- The first delivery loads the past; none of it is late. #}
where {{ is_recent }} and (_revision > 1 or _delivery_number > (select min(number) from {{ deliveries }}))
union all
{#- A correction may take a record from one of the rule's keys to another, and the one that it leaves changes too. #}
select {{ key | join(', ') }}, true
from {{ dataset.relation_name }}
where _key in (select _key from {{ dataset.relation_name }} where {{ is_recent }} and _revision > 1)
{% endmacro %}


{% macro rows_in_window(rows, comparison) %}
{%- set key = comparison.key_aliases -%}
select *
from {{ rows }} as records
where _in_scope and exists (select 1 from window_keys where {{ crossfoot.same_key(key, 'records', 'window_keys') }})
union all
select *
from {{ rows }}
where _in_scope and ({{ key | join(' is null or ') }} is null)
{% endmacro %}


{% macro window_notes(outputs, comparison, first_day) %}
{%- set agrees = {'_kind': "'agrees'", '_failed': 'false'} -%}
{%- for part in comparison.key -%}
    {%- do agrees.update({crossfoot.subject_name(part.name): part.alias}) -%}
{%- endfor -%}
{#- A revised record may now be deleted or out of scope. Naming it lets its exception be resolved. -#}
{{ crossfoot.bridge_select(outputs.columns, agrees) }}
from window_keys
where
    _revised
    and not exists (select 1 from findings where {{ crossfoot.same_key(comparison.key_aliases, 'findings', 'window_keys') }})
union all
{{ crossfoot.bridge_select(outputs.columns, {'_kind': "'window'", '_failed': 'false', 'event_date': first_day}) }}
{% endmacro %}
