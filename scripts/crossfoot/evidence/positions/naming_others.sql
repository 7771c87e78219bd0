{#- Each text that has, among its words, all of a personal text of any row. Runs of words are looked up, so that no two rows are paired. -#}
{% from 'evidence/words.sql' import words_of %}
select written
from (
    select written, unnest(flatten(list_transform(range(1, len(words) + 1), lambda place: list_transform(
        range(1, 6), lambda more: array_to_string(words[place:place + more], ' ')
    )))) as run
    from (select distinct {{ text }} as written, {{ words_of(text) }} as words from signed_rows)
)
{# One word alone may be a payer's surname and a campus too. #}
where contains(run, ' ') and run in (
    {% for name in personal %}
    select array_to_string({{ words_of(name) }}, ' ') from signed_rows {{ 'union' if not loop.last }}
    {% endfor %}
)
