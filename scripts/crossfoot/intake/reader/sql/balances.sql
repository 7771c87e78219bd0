-- The first opening balance goes with the first closing balance, and so on. A lone one goes with the farthest,
-- since the others close the days between.
select closing.*, opening.*
from (select *, row_number() over (order by _line) as _pair from lines where _m{{ closing }}) as closing
inner join (
    select
        _t{{ cell.index }} as _opening_text,
        {{ "_kinds" if has_kinds else "null" }} as _opening_kinds,
        _line as _opening_line,
        row_number() over (order by _line) as _opening_pair
    from lines
    where _m{{ opening }}
) as opening
{% if is_lone %}
    on true
order by abs(closing._line - opening._opening_line) desc, closing._line desc
limit 1
{% else %}
    on closing._pair = opening._opening_pair
{% endif %}
