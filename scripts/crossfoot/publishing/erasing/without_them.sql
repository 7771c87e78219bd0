{% set has_any %}({% for _ in personal %}_has_{{ loop.index }}{{ ' or ' if not loop.last }}{% endfor %}){% endset %}
{% set is_its_row = '_has_the_key' if is_surely_the_key else '(_has_the_key and ' ~ has_any ~ ')' %}
{% macro goes(name) -%}
    ((_has_{{ (personal | list).index(name) + 1 }} and (_is_told or {{ is_its_row }})){{ ' or ' ~ is_its_row if name in its_own }})
{%- endmacro %}
select
    {% for name in table.types %}
    {% if name in personal %}
    case when {{ goes(name) }} then null else {{ name | identifier }} end as {{ name | identifier }},
    {% else %}
    {{ name | identifier }},
    {% endif %}
    {% endfor %}
    {% for name in personal %}
    ({{ goes(name) }} and {{ name | identifier }} is not null){{ ' or' if not loop.last }}
    {% endfor %}
    as _is_cleared
from (
    select
        stored.*,
        {% for holds, _ in personal.values() %}
        {{ holds }} as _has_{{ loop.index }},
        {% endfor %}
        ({{ personal.values() | map('last') | join(' or ') }}) as _is_told,
        ({{ has_the_key }}) as _has_the_key
    from {{ table.relation }} as stored
) as marked
