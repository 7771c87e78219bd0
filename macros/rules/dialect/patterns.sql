{# Each pattern is one that RE2, PostgreSQL and Trino read alike: no look-around, no shorthand class, no lazy repeat. #}
{% macro is_like(text, pattern) %}
    {{ return(adapter.dispatch('is_like', 'crossfoot')(text, crossfoot.quoted_text(pattern))) }}
{% endmacro %}

{% macro default__is_like(text, pattern) -%}
    regexp_matches({{ text }}, {{ pattern }})
{%- endmacro %}

{% macro postgres__is_like(text, pattern) -%}
    ({{ text }} ~ {{ pattern }})
{%- endmacro %}

{% macro trino__is_like(text, pattern) -%}
    regexp_like({{ text }}, {{ pattern }})
{%- endmacro %}


{% macro replace_all(text, pattern, replacement) %}
    {% set arguments = [text, crossfoot.quoted_text(pattern), crossfoot.quoted_text(replacement)] %}
    {{ return('regexp_replace(' ~ arguments | join(', ') ~ (')' if target.type == 'trino' else ", 'g')")) }}
{% endmacro %}


{% macro first_match(text, pattern) %}
    {{ return(adapter.dispatch('first_match', 'crossfoot')(text, crossfoot.quoted_text(pattern))) }}
{% endmacro %}

{% macro default__first_match(text, pattern) -%}
    regexp_extract({{ text }}, {{ pattern }}, 1)
{%- endmacro %}

{% macro postgres__first_match(text, pattern) -%}
    substring({{ text }} from {{ pattern }})
{%- endmacro %}


{% macro each_match(rows, columns, text, pattern, name) %}
    {{ return(adapter.dispatch('each_match', 'crossfoot')(rows, columns, text, crossfoot.quoted_text(pattern), name)) }}
{% endmacro %}

{% macro default__each_match(rows, columns, text, pattern, name) -%}
    select {{ columns }}, unnest(regexp_extract_all({{ text }}, {{ pattern }})) as {{ name }} from {{ rows }}
{%- endmacro %}

{% macro postgres__each_match(rows, columns, text, pattern, name) -%}
    select {{ columns }}, (regexp_matches({{ text }}, {{ pattern }}, 'g'))[1] as {{ name }} from {{ rows }}
{%- endmacro %}

{% macro trino__each_match(rows, columns, text, pattern, name) -%}
    select {{ columns }}, {{ name }} from {{ rows }} cross join unnest(regexp_extract_all({{ text }}, {{ pattern }})) as each_one ({{ name }})
{%- endmacro %}
