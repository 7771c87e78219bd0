{#-
The replica's own answer, by a route that shares nothing with the models or with current_version: every version
counts once, and each one that a higher version or a later delivery has overtaken is taken off again.
-#}
{% set columns = dataset.stored_columns | map('identifier') | join(', ') %}
{% set key = dataset.key_column | identifier %}
select
    {% for expression in groups %}
    {{ expression }} as group_{{ loop.index }},
    {% endfor %}
    {% for expression in sums %}
    {{ total('case when _counts then ' ~ expression ~ ' else -(' ~ expression ~ ') end') }} as total_{{ loop.index }}{{ ',' if not loop.last }}
    {% endfor %}
from (
    select {{ columns }}, true as _counts from ({{ replica }}) as stored
    union all
    select {{ columns }}, false
    from (
        select
            stored.*,
            row_number() over (
                partition by {{ dataset.identity | map('identifier') | join(', ') }}
                order by _version desc, _delivery_number desc
            ) as _newest
        from ({{ replica }}) as stored
        {% if not rank_all %}
        {# Sorting all of history would be most of a small day's run. #}
        where {{ key }} in (select {{ key }} from ({{ replica }}) as stored where _revision > 1)
        {% endif %}
    ) as ranked
    where _newest > 1
) as signed
where not _deleted and ({{ where or 'true' }})
{% if groups %}
group by {{ range(1, groups | length + 1) | join(', ') }}
{% endif %}
