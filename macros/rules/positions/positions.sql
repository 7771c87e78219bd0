{% macro published_nodes() %}
    {% set nodes = [] %}
    {% for node in (graph.nodes.values() if execute else []) if node.resource_type in ('model', 'seed', 'snapshot') %}
        {% set settings = (node.config.meta or {}).get('crossfoot') or (node.meta or {}).get('crossfoot') %}
        {% if settings is mapping and settings.get('publish') %}
            {% if settings.get('position') and settings.position is not mapping %}
                {{ exceptions.raise_compiler_error('`position` of ' ~ node.name ~ ': expected a mapping of settings') }}
            {% endif %}
            {% do nodes.append(dict(node, position=settings.get('position'))) %}
        {% endif %}
    {% endfor %}
    {{ return(nodes | sort(attribute='unique_id')) }}
{% endmacro %}


{# A row for each model with its `resolved` money and position, and one with a `code` for each position that fails. #}
{% macro position_findings(nodes) %}
    {% set nothing = 'cast(null as varchar)' %}
    {% set selects = [
        'select ' ~ nothing ~ ' as model, ' ~ nothing ~ ' as code, ' ~ nothing ~ ' as message, ' ~ nothing ~ ' as resolved '
        ~ 'from (select 1 as one) as shape where shape.one = 0'
    ] %}
    {% for node in nodes %}
        {% set side = crossfoot.side('target', crossfoot.relation_of(node)) %}
        {% set money = crossfoot.money_columns(side, node.position or {}) %}
        {% set position = crossfoot.resolved_position(side, node.position, money) if node.position else none %}
        {% set name, subject = crossfoot.quoted_text(node.alias), 'the position of ' ~ node.alias ~ ' ' %}
        {% if position and position.problem %}
            {% set message = crossfoot.quoted_text(subject ~ position.problem) %}
            {% do selects.append('select ' ~ name ~ ", 'BUILD_INCOMPLETE', " ~ message ~ ', null') %}
        {% elif position %}
            {% do selects.append(
                'select ' ~ name ~ ", 'GATE_FAILED', " ~ crossfoot.quoted_text(subject) ~ ' || problem, null '
                ~ 'from (' ~ crossfoot.rows_in_no_total(side, position) ~ ') as incomplete'
            ) %}
        {% endif %}
        {% set resolved = {'money': money, 'position': position if position and not position.problem else none} %}
        {% do selects.append('select ' ~ name ~ ', null, null, ' ~ crossfoot.quoted_text(tojson(resolved))) %}
    {% endfor %}
    {{ return(selects | join('\nunion all\n')) }}
{% endmacro %}


{% macro rows_in_no_total(side, position) %}
{%- set currencies = ([position] + position.currencies.values() | list) | map(attribute='currency_column') | select | list -%}
{%- set needed = crossfoot.quoted_names(([position.date] + position.sums + currencies) | unique) -%}
select
    'has ' || cast(count(*) as varchar) || ' of its rows with an empty date, amount or currency, which no total holds. In one, '
    || min(substr(
        {%- for column in crossfoot.naming_columns(side) %}
        coalesce({{ crossfoot.quoted_text(column.name ~ ' = ') }} || cast({{ column.sql }} as varchar) || ', ', '') ||
        {%- endfor %}
        concat_ws(', '
            {%- for name in ([position.date] + position.sums + currencies) | unique %},
            case when {{ crossfoot.quoted_name(name) }} is null then {{ crossfoot.quoted_text(name ~ ' is empty') }} end
            {%- endfor %}
        ),
        1, 400
    )) as problem
from {{ crossfoot.standalone(side.rows) }}
where {{ needed | join(' is null or ') }} is null
having count(*) > 0
{% endmacro %}


{# The wrapper makes the gate wait for the published models. dbt alone cannot, since a package does not know them at parse time. #}
{% macro positions_are_gated() %}
    {{ return(execute and env_var('CROSSFOOT_LANDING', '') != '') }}
{% endmacro %}


{% macro check_positions(results) %}
    {% if not execute or flags.WHICH not in ('build', 'retry') or crossfoot.positions_are_gated() %}
        {{ return('') }}
    {% endif %}
    {% set built = results | selectattr('status', 'eq', 'success') | map(attribute='node.unique_id') | list %}
    {% set nodes = [] %}
    {% for node in crossfoot.published_nodes() if node.position %}
        {% if node.unique_id in built or (node.config.materialized == 'ephemeral' and crossfoot.is_built(node)) %}
            {% do nodes.append(node) %}
        {% endif %}
    {% endfor %}
    {% set query = 'select code, message from (' ~ crossfoot.position_findings(nodes) ~ ') as found where code is not null order by 2' %}
    {% set failures = run_query(query).rows if nodes else [] %}
    {% for code, message in failures %}
        {% do log(code ~ ': ' ~ message, info=true) %}
    {% endfor %}
    {#- The failing cast is how portable SQL stops with a message, and it leaves dbt to write its results. -#}
    {{ return('select cast(' ~ crossfoot.quoted_text(failures[0] | join(': ')) ~ ' as integer)' if failures else '') }}
{% endmacro %}
