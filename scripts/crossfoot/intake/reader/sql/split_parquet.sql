create or replace temp table {{ table }} as
select
    {% for type in types %}
    {% if type == "TIMESTAMP WITH TIME ZONE" %}
    make_timestamp(epoch_us(#{{ loop.index }}))::varchar || 'Z'
    {% elif in_utc[loop.index0] and type in ("TIMESTAMP", "TIMESTAMP_MS", "TIMESTAMP_NS") %}
    #{{ loop.index }}::varchar || 'Z'
    {% else %}
    #{{ loop.index }}::varchar
    {% endif %} as _c{{ loop.index0 }}{{ "," if not loop.last }}
    {% endfor %}
from read_parquet({{ path | literal }}, binary_as_string = true, hive_partitioning = false)
