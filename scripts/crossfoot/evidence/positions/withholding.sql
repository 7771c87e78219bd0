{% from 'evidence/words.sql' import words_of %}
create or replace table signed_rows as
with secrets as (
    select null::varchar as secret
    {% for name in own %}union select {{ name | identifier }}::varchar from signed_rows {% endfor %}
    {% if others %}union from {{ others }}{% endif %}
),

{# One word alone may be a payer's surname and a campus too. A long number is nobody else's. #}
telling as (
    select array_to_string({{ words_of('secret') }}, ' ') as phrase from secrets where regexp_matches(phrase, ' |\d{6}')
)

select * replace (
    {% for name in own %}{{ withheld | literal }} as {{ name | identifier }},{% endfor %}
    {% for name in texts %}
    {% set text = name | identifier %}
    case
        {% for each in own | map('identifier') %}
        when length({{ each }}::varchar) > 3 and contains(lower({{ text }}), lower({{ each }}::varchar)) then {{ withheld | literal }}
        {% if name not in groups %}
        {# A part of the row's own name, as in `Mr Lee's crown`. #}
        when len({{ words_of(each) }}) <= 4 and list_has_any(
            list_filter({{ words_of(each) }}, lambda word: regexp_full_match(word, '\pL{4,}')), {{ words_of(text) }}
        ) then {{ withheld | literal }}
        {% endif %}
        {% endfor %}
        {# Runs of words are looked up, so that no two rows are paired. #}
        when {{ text }} in (
            select written
            from (
                select written, unnest(flatten(list_transform(range(1, len(words) + 1), lambda place: list_transform(
                    range(6), lambda more: array_to_string(words[place:place + more], ' ')
                )))) as run
                from (select distinct {{ text }} as written, {{ words_of(text) }} as words from signed_rows)
            )
            where run in (from telling)
        ) then {{ withheld | literal }}
        else {{ text }}
    end as {{ text }},
    {% endfor %}
)
from signed_rows
