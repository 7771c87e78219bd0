{#- A leading apostrophe keeps a spreadsheet from running a text as a formula. -#}
{% macro text(value) %}regexp_replace({{ value }}, '^[=+\-@\t\r]', '''\0'){% endmacro %}
select
    {{ text('owner') }} as owner,
    {{ text('domain') }} as domain,
    blocks,
    {{ text("array_to_string(list_transform(json_keys(subject), lambda name: name || ': ' || coalesce(subject ->> name, '(empty)')), ', ')") }} as record,
    case
        when false then null
        {% for code, places in scales.items() %}
        when currency = {{ code | literal }} then (delta_minor::decimal(30, 0) * {{ '%.*f' | format(places, 10 ** -places) }})::varchar
        {% endfor %}
        else delta_minor || ' minor units'
    end as difference,
    {{ text('currency') }} as currency,
    {{ text('detail') }} as detail,
    event_date,
    timezone({{ zone | literal }}, first_seen)::date as first_seen,
    {{ text('rule') }} as rule,
    status,
    key
from report_open
order by report_open.owner, report_open.domain, not blocks, abs(delta_minor::hugeint) desc, key
