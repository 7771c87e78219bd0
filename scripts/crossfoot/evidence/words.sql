{#- A value's words in lower case, so that a name is found however it is punctuated. -#}
{% macro words_of(value) %}regexp_extract_all(lower({{ value }}::varchar), '[\pL\pN]+'){% endmacro %}
