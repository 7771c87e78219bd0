{% macro signed_amount(relation) %}
    {% if not execute %}
        {{ return('0') }}
    {% endif %}
    {% set dataset = crossfoot.required_dataset(relation) %}
    {% set signs = dataset.meta.crossfoot.get('signs') %}
    {% if not signs %}
        {{ exceptions.raise_compiler_error(
            'signed_amount: declare `signs` on ' ~ dataset.name ~ ' in ' ~ dataset.original_file_path
        ) }}
    {% endif %}

    {% set amount = crossfoot.quoted_name(signs['amount']) %}
    {% set unsigned -%}
        case
            when {{ crossfoot.kind_is(signs, 'inflows') }} then {{ amount }}
            when {{ crossfoot.kind_is(signs, 'outflows') }} then -{{ amount }}
        end
    {%- endset %}
    {% set by_convention = {'signed': amount, 'inverted': '(-' ~ amount ~ ')', 'unsigned': unsigned} %}
    {{ return(by_convention[signs.get('written', 'signed')]) }}
{% endmacro %}
