with own as (select distinct words from ({{ own | join(' union all ') }}) as cells where length(trim(words)) > 0)

select
    words,
    length(trim(words)) >= {{ shortest }}
    {% if others %}
    and words not in (
        select own.words from ({{ others | join(' union all ') }}) as others inner join own on strpos(others.words, own.words) > 0
    )
    {% endif %}
    as is_telling
from own
