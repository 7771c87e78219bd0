{% set key %}{% for _ in cells[0][0] %}key_{{ loop.index }}, {% endfor %}{% endset %}
select {{ key }} words, count(*) over (partition by words) = 1 as is_its_alone
from (
    select distinct {{ key }} words
    from (
        {% for parts, words, relation, condition in cells %}
        select {% for part in parts %}coalesce({{ part }}, '') as key_{{ loop.index }}, {% endfor %}{{ words }} as words
        from {{ relation }} as stored
        where {{ condition }}
        {{ 'union all' if not loop.last }}
        {% endfor %}
    ) as cells
    where length(trim(words)) > 0
) as found
