{#- A file's lines as text. Of a long file, the ends, and the first line to show each shape of cell in each column. -#}
with {{ lines }},

records as (select * from lines where _role = 'record')

select
    _line,
    [{% for index in range(grid.width) %}_c{{ index }}, {% endfor %}],
    {{ "_kinds" if grid.kinds is none else grid.kinds | literal }}
from records
{% if is_long %}
where _line in (
    (select _line from records order by _line limit {{ first }})
    union
    (select _line from records order by _line desc limit {{ last }})
    {% for index in range(grid.width) %}
    union
    (
        select min(_line)
        from records
        group by case
            -- The first two parts of a date settle the order of day and month.
            when regexp_matches(_c{{ index }}, '^\d\d?[-/.]\d\d?[-/.]') then left(_c{{ index }}, 5)
            else regexp_replace(left(_c{{ index }}, 24), '\d', '9', 'g')
        end
        order by min(_line) desc
        limit {{ shapes }}
    )
    {% endfor %}
)
{% endif %}
order by _line
