{#- A value may stand inside a list, a JSON text or a label, so both sides are cut at whatever could set it off. -#}
{% macro pieces(value) %}
    unnest(list_transform(regexp_split_to_array(lower({{ value }}::varchar), '["'';,|:=(){}\[\]]'), lambda piece: trim(piece)))
{% endmacro %}
with shown as (
    {% for name in columns %}
    select {{ name | literal }} as name, {{ pieces(name | identifier) }} as piece from result
    {{ 'union' if not loop.last }}
    {% endfor %}
)

select distinct name from shown where length(piece) > 2 and piece in (select {{ pieces('secret') }} from secrets)
