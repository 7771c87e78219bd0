{#-
The replica's own answer, by a route that shares nothing with the models or with current_version:
it ranks by the declared key, the version and the delivery, and never looks at `_key` or `_revision`.
-#}
select
    {% for expression in groups %}
    {{ expression }} as group_{{ loop.index }},
    {% endfor %}
    {% for total in totals %}
    {{ total }} as total_{{ loop.index }}{{ ',' if not loop.last }}
    {% endfor %}
from (
    select
        stored.*,
        row_number() over (
            partition by {{ dataset.identity | map('identifier') | join(', ') }}
            order by _version desc, _delivery_number desc
        ) as _newest
    from ({{ replica }}) as stored
) as ranked
where _newest = 1 and not _deleted and ({{ where or 'true' }})
{% if groups %}
group by {{ range(1, groups | length + 1) | join(', ') }}
{% endif %}
