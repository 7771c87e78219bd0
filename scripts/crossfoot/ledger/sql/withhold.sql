{#- With no row to look at again, any value may have come from such a column, unless it is the figure that differs. -#}
{% for table in ['exception_events', 'signed_exceptions'] %}
update {{ table }} set
    subject = coalesce((
        select json_group_object(field.key, if(
            field.key in ({{ names | map('literal') | join(', ') }}) and not contains(field.value, {{ withheld | literal }}),
            to_json({{ withheld | literal }}),
            field.value
        ))
        from json_each(subject) as field
    ), subject),
    detail = if(detail is null or finding = 'hole', detail, {{ withheld | literal }}),
    {% for name in ['source_value', 'target_value'] %}
    {{ name }} = case
        when coalesce(delta_minor, delta_count) is not null and regexp_full_match({{ name }}, '-?[0-9.]+') then {{ name }}
        when {{ name }} is not null then {{ withheld | literal }}
    end{{ ',' if not loop.last }}
    {% endfor %}
where entry < {{ before }} and rule not in ('', {% for rule in spared_rules %}{{ rule | literal }}, {% endfor %}'');
{% endfor %}
