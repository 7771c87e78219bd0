{% macro md5_of(text) %}
    {{ return('lower(to_hex(md5(to_utf8(' ~ text ~ '))))' if target.type == 'trino' else 'md5(' ~ text ~ ')') }}
{% endmacro %}


{# The first 60 bits of a text's MD5, so that up to eight can be added in a bigint. #}
{% macro hash_number(text) %}
    {{ return(adapter.dispatch('from_hex', 'crossfoot')('substr(' ~ crossfoot.md5_of(text) ~ ', 1, 15)')) }}
{% endmacro %}

{% macro default__from_hex(digits) -%}
    cast('0x' || {{ digits }} as bigint)
{%- endmacro %}

{% macro postgres__from_hex(digits) -%}
    cast(cast('x' || {{ digits }} as bit(60)) as bigint)
{%- endmacro %}

{% macro trino__from_hex(digits) -%}
    from_base({{ digits }}, 16)
{%- endmacro %}


{% macro as_hex(number) %}
    {% set digits = 'to_base(' ~ number ~ ', 16)' if target.type == 'trino' else 'lower(to_hex(' ~ number ~ '))' %}
    {{ return('lpad(' ~ digits ~ ", 15, '0')") }}
{% endmacro %}


{% macro any_bits(number) %}
    {{ return(('bitwise_or_agg(' if target.type == 'trino' else 'bit_or(') ~ number ~ ')') }}
{% endmacro %}


{% macro common_bits(one, other) %}
    {{ return('bitwise_and(' ~ one ~ ', ' ~ other ~ ')' if target.type == 'trino' else '(' ~ one ~ ' & ' ~ other ~ ')') }}
{% endmacro %}
