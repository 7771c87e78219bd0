{#- With no row to look at again, any value may have come from such a column, unless it is the figure that differs. -#}
{% set is_spared %}entry >= {{ before }} or rule in ('', {% for rule in spared_rules %}{{ rule | literal }}, {% endfor %}''){% endset %}
{% macro without_text(name) %}
    if(
        entry < {{ before }} and {{ 'narrative' in names }},
        regexp_replace({{ name }}, '("narrative":\s*)"(?:[^"\\]|\\.)*"', '\1"{{ withheld }}"', 'g')::json,
        {{ name }}
    ) as {{ name }}
{% endmacro %}
select * replace (
{% if table == 'restated_records' %}
    {{ without_text('record') }}
{% elif table == 'reconciliations' %}
    {{ without_text('statements') }},
    has_personal_text or (entry < {{ before }} and {{ 'narrative' in names }}) as has_personal_text
{% elif table in ('bridges', 'carried_items', 'month_crossings') %}
    if({{ is_spared }}, examples, '[]'::json) as examples
{% elif table == 'failures' %}
    {% set rule = "coalesce(feed || '.deliveries', nullif(regexp_extract(message, '^rule (\\S+) ', 1), ''), code)" %}
    if(
        {{ is_spared | replace(' rule in', ' ' ~ rule ~ ' in') }} or (feed is null and code not in ('GATE_FAILED', 'BUILD_INCOMPLETE')),
        message,
        regexp_extract(message, '^(rule \S+ )?') || {{ withheld | literal }}
    ) as message
{% elif table == 'notices' %}
    if(entry < {{ before }} and topic = 'rejected', regexp_extract(message, '^\w+: ') || {{ withheld | literal }}, message) as message
{% elif table == 'totals' %}
    if({{ is_spared }}, total_group, regexp_replace(
        total_group, '\b(' || array_to_string(list_transform([{{ names | map('literal') | join(', ') }}]::varchar[], lambda name: regexp_escape(name)), '|')
        || ') = ''(?:[^'']|'''')*''', '\1 = ''{{ withheld }}''', 'g'
    )) as total_group
{% elif table == 'signoffs' %}
    {% for name in ['carried', 'crossings'] %}
    to_json(list_transform({{ name }}::json[], lambda item: if(
        {{ is_spared | replace(' rule in', " (item ->> 'rule') in") }}, item, json_merge_patch(item, '{"examples": []}')
    ))) as {{ name }}{{ ',' if not loop.last }}
    {% endfor %}
{% else %}
    if({{ is_spared }}, subject, coalesce((
        select json_group_object(field.key, if(
            field.key in ({{ names | map('literal') | join(', ') }}) and not contains(field.value, {{ withheld | literal }}),
            to_json({{ withheld | literal }}),
            field.value
        ))
        from json_each(subject) as field
    ), subject)) as subject,
    if({{ is_spared }} or detail is null or finding = 'hole', detail, {{ withheld | literal }}) as detail,
    {% for name in ['source_value', 'target_value'] %}
    case
        when {{ is_spared }} then {{ name }}
        when coalesce(delta_minor, delta_count) is not null and regexp_full_match({{ name }}, '-?[0-9.]+') then {{ name }}
        when {{ name }} is not null then {{ withheld | literal }}
    end as {{ name }}{{ ',' if not loop.last }}
    {% endfor %}
{% endif %}
)
from ({{ lines }})
