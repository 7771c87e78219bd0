{% macro wrong_signs(dataset) %}
    {%- set signs = dataset.signs -%}
    {%- set message -%}
        {{ crossfoot.place() }} || ' has ' || {{ crossfoot.group_text([signs.kind, signs.amount]) }}
        || ', a kind or a sign that the declared `signs` do not allow'
    {%- endset %}
    select {{ crossfoot.finding(dataset, 'VALUE_INVALID', crossfoot.place(), message, none, adapter.quote(signs.amount)) }}
    from {{ crossfoot.landing(dataset.table) }}
    where {{ crossfoot.wrong_sign(signs) }}
{% endmacro %}
