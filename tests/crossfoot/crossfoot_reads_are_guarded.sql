{% set reads = crossfoot.unguarded_reads() %}
{% if crossfoot.feed_datasets() %}
    {% do crossfoot.log_rows("select 'UNGUARDED_READ (pipeline): ' || message from (" ~ reads ~ ') as reads') %}
{% endif %}

{{ reads }}
