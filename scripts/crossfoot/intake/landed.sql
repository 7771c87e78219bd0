{#- The pending deliveries' rows as one query. Each part of a compound key carries its length, so no two keys meet. -#}
select
    {% for name in columns %}
    {{ name | identifier }},
    {% endfor %}
    {% if key_parts %}
    concat_ws('|'
        {%- for name, type in key_parts.items() %}
        {% set text = ('epoch_us(%s)' % (name | identifier) if type.startswith('timestamp') else name | identifier) ~ '::varchar' %}
        , coalesce(length({{ text }}) || ':' || {{ text }}, '-')
        {%- endfor %}
    ) as _key,
    {% endif %}
    _delivery_number, _file, _line
from (
    {% for number, table in tables.items() %}
    select *, {{ number }}::integer as _delivery_number from {{ table }}
    union all by name
    {% endfor %}
    select
        {% for name, type in columns.items() %}null::{{ type }} as {{ name | identifier }}, {% endfor %}
        null::integer as _delivery_number, null::varchar as _file, null::bigint as _line
    where false
)
