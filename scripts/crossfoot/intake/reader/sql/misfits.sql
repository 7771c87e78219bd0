with {{ lines }}

{# The line may be a record, so its first cell must do to find it by. #}
select _line, _role, _width, _overflows,
    left(case
        when _role = 'totals' then concat_ws(' | '{% for index in range(shown) %}, _c{{ index }}{% endfor %})
        else coalesce({% for index in range(shown) %}nullif(_c{{ index }}, ''), {% endfor %}'') {{ "|| ' | ...'" if shown > 1 }}
    end, 100),
    case _role
        when 'unmatched' then case when false then null
            {% for part in demands %}
            when ({{ part }}
            ) is not true then {{ part | literal }}
            {% endfor %}
        end
        {% for role, one in objections.items() %}
        when '{{ role }}' then left(_t{{ one.index }}, 100)
        {% endfor %}
    end
from lines
where _role in ('stray', 'unmatched', 'totals', 'header', 'uncomputed'{% for role in objections %}, '{{ role }}'{% endfor %})
    or _role = 'record' and (_overflows or _width in (-1{% for width in wrong_widths %}, {{ width }}{% endfor %}))
order by _line
limit {{ limit }}
