{#- The released rows that are no record's current version. -#}
{% set origins = pairs.values() | list %}
{% set key = dataset.key | select("in", origins) | first | default(origins[0]) %}
select count(*) as records, min({{ (key ~ " = ") | literal }} || cast(field_{{ origins.index(key) + 1 }} as varchar)) as example
from (
    select {% for name in pairs %}{{ name | identifier }} as field_{{ loop.index }}{{ ", " if not loop.last }}{% endfor %}

    from {{ relation }}
    except
    select {% for origin in origins %}{{ origin | identifier if origin in dataset.record_columns else origin }}{{ ", " if not loop.last }}{% endfor %}

    from (
        select
            stored.*,
            row_number() over (
                partition by {{ dataset.identity | map("identifier") | join(", ") }}
                order by _version desc, _delivery_number desc
            ) as _newest
        from ({{ replica }}) as stored
    ) as ranked
    where _newest = 1 and not _deleted
) as stale
