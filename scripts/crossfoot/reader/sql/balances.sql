-- The first opening balance goes with the first closing balance, and so on.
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
) as opening on closing._pair = opening._opening_pair
