{% macro widened(number) %}
    {{ return('(' ~ number ~ ' + cast(0 as decimal(20, 0)))') }}
{% endmacro %}


{% macro exact_sum(number) %}
    {{ return(adapter.dispatch('exact_sum', 'crossfoot')(number)) }}
{% endmacro %}

{% macro default__exact_sum(number) -%}
    sum({{ number }})
{%- endmacro %}

{# Trino sums a bigint into a bigint. #}
{% macro trino__exact_sum(number) -%}
    sum({{ crossfoot.widened(number) }})
{%- endmacro %}


{% macro sum_or_unknown(number) -%}
    case when count({{ number }}) = count(*) then coalesce({{ crossfoot.exact_sum(number) }}, 0) end
{%- endmacro %}


{% macro whole_number(number) -%}
    case when {{ number }} % 1 = 0 and abs({{ number }}) <= 9223372036854775807 then cast({{ number }} as bigint) end
{%- endmacro %}
