{% macro wrong_sign(signs) %}
    {% set amount = crossfoot.quoted_name(signs['amount']) %}
    {% set wrong_inflow, wrong_outflow = {
        'signed': ('< 0', '> 0'),
        'inverted': ('> 0', '< 0'),
        'unsigned': ('< 0', '< 0'),
    }[signs.get('written', 'signed')] %}
    {% set condition -%}
        coalesce(
            case
                when {{ crossfoot.kind_is(signs, 'inflows') }} then {{ amount }} {{ wrong_inflow }}
                when {{ crossfoot.kind_is(signs, 'outflows') }} then {{ amount }} {{ wrong_outflow }}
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
