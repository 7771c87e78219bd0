{#- Hive would cut a time to milliseconds and has no instants, so times travel as text. -#}
copy (
    select
        {% for name, kind in types.items() %}
        {% if kind == 'timestamptz' %}
        cast({{ name | identifier }} at time zone 'UTC' as varchar) || ' UTC'
        {% elif kind == 'timestamp' %}
        cast({{ name | identifier }} as varchar)
        {% else %}
        {{ name | identifier }}
        {% endif %}
            as field_{{ loop.index }},
        {% endfor %}
    from ({{ select }})
) to {{ folder | literal }} (format parquet, parquet_version v1, file_size_bytes '128MB')
