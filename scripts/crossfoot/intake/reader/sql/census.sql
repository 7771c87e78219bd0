with {{ lines }}

select
    _role, _width, _overflows, _ends_empty,
    [{% for index in range(marks) %}_m{{ index }}{{ ", " if not loop.last }}{% endfor %}],
    count(*)
from lines
group by all
