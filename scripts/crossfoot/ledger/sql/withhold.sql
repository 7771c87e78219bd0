{#- With no row to look at again, any value may have come from such a column, unless it is the figure that differs. -#}
{% set is_spared %}entry >= {{ before }} or rule in ('', {% for rule in spared_rules %}{{ rule | literal }}, {% endfor %}''){% endset %}
select * replace (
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
)
from ({{ events }})
