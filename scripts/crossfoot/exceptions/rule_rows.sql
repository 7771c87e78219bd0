{#- Bring the rows of one test, now in `result`, to the shape that all rules share. -#}
{% macro column(name, type='varchar') -%}
    cast({{ columns[name] | identifier if name in columns else 'null' }} as {{ type }})
{%- endmacro %}
{% macro standard(name, type='varchar') -%}
    {{ column(name if name in described else none, type) }}
{%- endmacro %}
{% macro whole(name) -%}
    case
        when {{ standard(name, 'decimal(38, 9)') }} % 1 <> 0 then error('{{ name }} must be a whole number')
        else {{ standard(name, 'bigint') }}
    end
{%- endmacro %}
{% macro differs(name) -%}
    {{ columns['source__' ~ name] | identifier }} is distinct from {{ columns['target__' ~ name] | identifier }}
{%- endmacro %}
{% macro differing(side) -%}
    {% if side ~ '_value' in columns or not pairs %}
        {{ standard(side ~ '_value') }}
    {% elif pairs | length == 1 %}
        {{ column(side ~ '__' ~ pairs[0]) }}
    {% else %}
        nullif(cast(to_json(map_from_entries(list_filter([
            {% for name in pairs %}
            {# The same number in another currency is another amount. #}
            case when {{ differs(name) }}{{ ' or ' ~ differs('currency') if 'currency' in pairs }}
                then {'key': {{ name | literal }}, 'value': {{ column(side ~ '__' ~ name) }}} end,
            {% endfor %}
        ], lambda field: field is not null))) as varchar), '{}')
    {% endif %}
{%- endmacro %}
{% set label %}
    concat_ws(', ', null
        {%- for name in key %}, {{ name | literal }} || coalesce(' = ''' || replace({{ column(name) }}, '''', '''''') || '''', ' is empty'){% endfor -%}
    )
{% endset %}
insert into findings
select
    {{ rule | literal }},
    json_object({% for name in subject %}{{ name.lstrip('_') | literal }}, {{ column(name) }}{{ ', ' if not loop.last }}{% endfor %}),
    {{ label }},
    {{ column('_kind') }},
    coalesce({{ column('_failed', 'boolean') }}, true),
    {{ column('_detail') }},
    {{ column('_measure') }},
    {% for side, absent in [('source', 'extra'), ('target', 'missing')] %}
    case when {{ column('_kind') }} is distinct from '{{ absent }}' then {{ differing(side) }} end,
    {% endfor %}
    {{ whole('delta_count') }},
    {{ whole('delta_minor') }},
    {{ standard('currency') }},
    {{ standard('event_date', 'date') }},
    {{ column('_owner') }},
    {{ column('_owner_by' if '_owner_by' in columns else owner_by) }}
from result
where coalesce({{ column('_kind') }}, '') not in ('total', 'out_of_scope');

{% if '_source_count' in columns %}
{% for side, sign in [('source', -1), ('target', 1)] %}
insert into legs
select
    {{ rule | literal }},
    case _kind when 'total' then '{{ side }}_total' else _kind end,
    _{{ side }}_day,
    _{{ side }}_currency,
    _{{ side }}_count * case _kind when 'total' then 1 else {{ sign }} end,
    coalesce(_{{ side }}_amount, 0) * case _kind when 'total' then 1 else {{ sign }} end,
    case when _kind not in ('total', 'out_of_scope') then concat_ws(': ', {{ label }}, {{ column('_detail') }}) end
from result
where _{{ side }}_count <> 0 and _kind not in ('agrees', 'window');
{% endfor %}
{% endif %}
