{% macro can_read_columns() %}
    {% if not execute %}
        {{ return(false) }}
    {% endif %}
    {% if config.get('limit') is not none and '_failed' in config.get('fail_calc', '') %}
        {% do crossfoot.refuse('limit', 'this test also returns rows that pass, which could crowd out the one that fails') %}
    {% endif %}
    {% if flags.WHICH in ('build', 'test', 'retry') %}
        {{ return(true) }}
    {% endif %}
    {#- `dbt compile` and `dbt docs generate` may come before anything is built. -#}
    {% for parent in crossfoot.parents_of(model) if not crossfoot.is_built(parent) %}
        {{ return(false) }}
    {% endfor %}
    {{ return(true) }}
{% endmacro %}


{% macro not_built() -%}
    select true as _failed, 'This rule was compiled before the models that it reads were built' as _detail
{%- endmacro %}


{% macro side(role, relation, names=none, where=none) %}
    {% if not relation %}
        {% do crossfoot.refuse('compare_to', "name the source of truth, as in ref('gateway_payments')") %}
    {% endif %}

    {% set rows = crossfoot.rows_of(relation) %}
    {% set columns = {} %}
    {% for name, type in crossfoot.column_types(crossfoot.standalone(rows)).items() %}
        {% set sql, family = crossfoot.quoted_name(name), crossfoot.type_family(type) %}
        {#- A feed's codes are put in capitals as they are read. A seed or another loader's table may have `usd`. -#}
        {% set is_code = family == 'text' and modules.re.fullmatch('(.*_)?(currency|ccy)(_code|_iso)?', name | lower) %}
        {% do columns.update({name | lower: {
            'name': name | lower, 'spelled': name, 'sql': 'upper(' ~ sql ~ ')' if is_code else sql, 'family': family,
            'has_places': modules.re.search(', ?[1-9]', type) is not none,
        }}) %}
    {% endfor %}
    {% for name, own_name in (names or {}).items() %}
        {% if own_name | lower not in columns %}
            {% do crossfoot.refuse('source_names', 'the ' ~ role ~ ' has no column `' ~ own_name ~ '`') %}
        {% endif %}
    {% endfor %}

    {% set renamed = {} %}
    {% for name, own_name in (names or {}).items() %}
        {% do renamed.update({name | lower: columns[own_name | lower]}) %}
    {% endfor %}

    {{ return({
        'role': role,
        'relation': relation,
        'rows': rows,
        'columns': dict(columns, **renamed),
        'datasets': crossfoot.upstream_datasets(relation),
        'in_scope': crossfoot.scope(where),
    }) }}
{% endmacro %}


{% macro scope(where) %}
    {#- A row whose scope is unknown is compared, not passed over. -#}
    {{ return('coalesce((' ~ where ~ '\n), true)' if where else 'true') }}
{% endmacro %}


{% macro column_of(side, name, setting, families=none) %}
    {% set column = side.columns.get(name | lower) %}
    {% if not column %}
        {% do crossfoot.refuse(
            setting,
            'the ' ~ side.role ~ ' has no column `' ~ name ~ '`, only ' ~ side.columns | join(', ')
            ~ ('. If it has another name there, say so in `source_names`' if side.role == 'source' else '')
        ) %}
    {% endif %}
    {% if families and column.family not in families %}
        {% do crossfoot.refuse(
            setting,
            '`' ~ name ~ '` is ' ~ column.family ~ ' in the ' ~ side.role ~ '; cast it to ' ~ families | join(' or ')
        ) %}
    {% endif %}
    {{ return(column) }}
{% endmacro %}


{% macro shared_columns(source, target, names, setting, families=none) %}
    {% set shared = [] %}
    {% for name in crossfoot.listed(names) | map('lower') | unique %}
        {% set ours = crossfoot.column_of(target, name, setting, families) %}
        {% set theirs = crossfoot.column_of(source, name, setting, families) %}
        {#- An implicit cast could make unequal values equal: '007' and 7, or two long references as floats. -#}
        {% if ours.family != theirs.family and [ours.family, theirs.family] | sort != ['decimal', 'integer'] %}
            {% do crossfoot.refuse(
                setting,
                '`' ~ name ~ '` is ' ~ theirs.family ~ ' in the source and ' ~ ours.family ~ ' in the target; give both one type'
            ) %}
        {% endif %}
        {% do shared.append({
            'name': name,
            'source': theirs.sql,
            'target': ours.sql,
            'spelled': {'source': theirs.spelled, 'target': ours.spelled},
            'family': 'decimal' if theirs.family == 'decimal' else ours.family,
        }) %}
    {% endfor %}
    {{ return(shared) }}
{% endmacro %}


{% macro shared_key(source, target, names, setting) %}
    {% set key = crossfoot.shared_columns(source, target, names, setting) %}
    {% for part in key if part.family == 'float' %}
        {% do crossfoot.refuse(setting, '`' ~ part.name ~ '` is a float, which loses digits; load identifiers as text') %}
    {% endfor %}
    {{ return(key) }}
{% endmacro %}


{% macro time_of(side, name, setting) %}
    {% if not name %}
        {{ return('cast(null as date)') }}
    {% endif %}
    {% set column = crossfoot.column_of(side, name, setting, ['date', 'timestamp', 'timestamptz']) %}
    {% set problem = crossfoot.clock_problem(column.name, side.datasets) if column.family == 'timestamp' else none %}
    {% if problem %}
        {% do crossfoot.refuse(setting, 'in the ' ~ side.role ~ ', ' ~ problem) %}
    {% endif %}
    {{ return(column.sql) }}
{% endmacro %}


{% macro dates_of(time, is_declared) %}
    {#- A rule with no event time has no use for a business day, so it must not need one. -#}
    {% if not is_declared %}
        {{ return({'calendar': 'cast(null as date)', 'business': 'cast(null as date)'}) }}
    {% endif %}
    {{ return({'calendar': crossfoot.calendar_date(time), 'business': crossfoot.date_by_cutoff(time)}) }}
{% endmacro %}


{% macro owners_of(sides) %}
    {% set name = crossfoot.rule_meta().get('owner_by') %}
    {% set owners = {} %}
    {% for side in sides if name and name | lower in side.columns %}
        {% do owners.update({side.role: 'cast(' ~ side.columns[name | lower].sql ~ ' as varchar)'}) %}
    {% endfor %}
    {% if name and not owners %}
        {% do crossfoot.refuse('meta.crossfoot.owner_by', 'there is no column `' ~ name ~ '`') %}
    {% endif %}
    {{ return(owners) }}
{% endmacro %}


{# No other column of a record may be shown, so these are the copies of a dataset's key, or else a first identifier, unless that may be personal. #}
{% macro naming_columns(side) %}
    {% set keys = [] %}
    {% for dataset in side.datasets %}
        {% for name in crossfoot.listed(((dataset.config.meta or {}).get('crossfoot') or dataset.meta.crossfoot).key) %}
            {% do keys.append(dataset.unique_id ~ ' ' ~ name | lower) %}
        {% endfor %}
    {% endfor %}
    {% set copied, identifiers = [], [] %}
    {% for column in side.columns.values() %}
        {% if keys and crossfoot.traced_column(side, column).get('copies', []) | map('join', ' ') | select('in', keys) | list %}
            {% do copied.append(column) %}
        {% elif not keys and modules.re.search('(^|_)id$', column.name) %}
            {% do identifiers.append(column) %}
        {% endif %}
    {% endfor %}
    {{ return(copied[:5] or ([] if not identifiers or crossfoot.has_personal_columns() else identifiers[:1])) }}
{% endmacro %}


{% macro has_personal_columns() %}
    {% for node in graph.nodes.values() | list + graph.sources.values() | list %}
        {% for column in (node.get('columns') or {}).values() if crossfoot.settings_of_column(column).get('personal') %}
            {{ return(true) }}
        {% endfor %}
    {% endfor %}
    {{ return(false) }}
{% endmacro %}
