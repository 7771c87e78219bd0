{% macro wrong_sign(signs) %}
    {% set amount = crossfoot.quoted_name(signs['amount']) %}
    {% set written = signs.get('written', 'signed') %}
    {% set condition -%}
        coalesce(
            case
                when {{ crossfoot.kind_is(signs, 'inflows') }} then {{ amount }} {{ '>' if written == 'inverted' else '<' }} 0
                when {{ crossfoot.kind_is(signs, 'outflows') }} then {{ amount }} {{ '>' if written == 'signed' else '<' }} 0
                when {{ crossfoot.kind_is(signs, 'either') }} then {{ amount }} is null
            end,
            true
        )
    {%- endset %}
    {{ return(condition) }}
{% endmacro %}


{% macro kind_is(signs, direction) %}
    {% set kinds = [] %}
    {% for kind in crossfoot.listed(signs.get(direction)) %}
        {% do kinds.append(crossfoot.quoted_text(kind)) %}
    {% endfor %}
    {{ return(crossfoot.quoted_name(signs['kind']) ~ ' in (' ~ kinds | join(', ') ~ ')' if kinds else 'false') }}
{% endmacro %}
