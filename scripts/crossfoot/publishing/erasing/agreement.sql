{#- For each column, the share of its cells that agree with the record which these columns would name. -#}
{% set keys %}{% for _ in key %}cells.key_{{ loop.index }}, {% endfor %}{% endset %}
select place, avg(agrees * 1e0) as share, avg(agrees_with_it_alone * 1e0) as telling_share
from (
    select
        place,
        max(case when {{ akin }} then 1 else 0 end) as agrees,
        max(case when {{ akin }} and known.is_its_alone then 1 else 0 end) as agrees_with_it_alone
    from (
        {% for words in columns %}
        select distinct {{ loop.index0 }} as place, {% for part in key %}coalesce({{ part }}, '') as key_{{ loop.index }}, {% endfor %}{{ words }} as words
        from {{ relation }} as stored
        {{ 'union all' if not loop.last }}
        {% endfor %}
    ) as cells
    left join {{ known }} as known
        on {% for _ in key %}cells.key_{{ loop.index }} = known.key_{{ loop.index }}{{ ' and ' if not loop.last }}{% endfor %}

    where length(trim(cells.words)) > 0
    group by place, {{ keys }} cells.words
) as judged
group by place
