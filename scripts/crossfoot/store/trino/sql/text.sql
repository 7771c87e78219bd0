{#- A time as DuckDB and PostgreSQL write it: no trailing zeros, and an instant in the session's zone with its offset. -#}
{% set local = 'at_timezone(' ~ value ~ ', current_timezone())' if kind == 'timestamptz' else value %}
regexp_replace(cast(cast({{ local }} as timestamp(6)) as varchar), '\.?0+$')
{% if kind == 'timestamptz' %}
|| regexp_replace(format_datetime({{ local }}, 'ZZ'), ':00$')
{% endif %}
