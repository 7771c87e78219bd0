{#-
A value may stand inside a list, a JSON text or a label, so both sides are cut at whatever could set it off.
A word, a number or a day can be someone's by chance, so those count only where a worked-out column holds nothing else.
-#}
{% macro cut(value, also='') %}
    list_transform(regexp_split_to_array(lower({{ value }}::varchar), '["'';,|:=(){}\[\]{{ also }}]'), lambda piece: trim(piece))
{% endmacro %}
{% from 'evidence/words.sql' import words_of %}
with secrets as (from personal_values where node = $1 and name = $2),

pieces as (select distinct unnest({{ cut('secret') }}) as piece from secrets),

single_words as (select distinct unnest({{ cut('secret', '\\s@') }}) as word from secrets),

{# A test's author may cut a value short or run its words together. What the test's own text says is no secret. #}
starts as (select distinct word[:5] as start from single_words where regexp_matches(word, '^\pL{4}.') and not contains({{ sql | literal }}, start)),

long_numbers as (
    select distinct array_to_string({{ words_of('secret') }}, '') as run from secrets where regexp_matches(run, '\d{9}')
),

{# In a sentence, only a whole value counts. It is looked up by its first three words. #}
phrases as (
    select distinct array_to_string(words[:3], ' ') as start, ' ' || array_to_string(words, ' ') || ' ' as phrase
    from (select {{ words_of('secret') }} as words from secrets)
    where regexp_matches(array_to_string(words, ''), '\pL.{3}|.{7}')
)

{# Each column with the `cell` in which a value was found, or with none if all of it is in doubt. #}
select null::varchar as name, null::varchar as cell where false
{% for name in sentences %}
{# A phone's number or an account's is the same however it is spaced. #}
union all
select distinct {{ name | literal }}, cell
from (
    select cell, unnest(flatten(list_transform(range(1, len(words) + 1), lambda place: list_transform(
        range(6), lambda more: array_to_string(words[place:place + more], '')
    )))) as run
    from (select distinct {{ name | identifier }}::varchar as cell, {{ words_of(name | identifier) }} as words from result where exists (from long_numbers))
)
where run in (from long_numbers)
union all
select distinct {{ name | literal }}, cell
from (
    select cell, words, unnest(flatten(list_transform(range(1, len(words) + 1), lambda place: [
        words[place], array_to_string(words[place:place + 1], ' '), array_to_string(words[place:place + 2], ' ')
    ]))) as start
    from (select distinct {{ name | identifier }}::varchar as cell, {{ words_of(name | identifier) }} as words from result)
)
inner join phrases using (start)
where contains(' ' || array_to_string(words, ' ') || ' ', phrase)
{% endfor %}
{% for name in texts %}
union all
select distinct {{ name | literal }}, cell
from (select {{ name | identifier }}::varchar as cell, unnest({{ cut(name | identifier) }}) as piece from result)
where length(piece) > 2 and piece in (from pieces)
{% endfor %}
{% for name in worked_out %}
union all
select {{ name | literal }}, null
from (select unnest({{ cut(name | identifier, '\\s@') }}) as word from result)
where length(word) > 2
having bool_and(word in (from single_words))
{% endfor %}
{% for name in written %}
union all
select distinct {{ name | literal }}, null
from (
    select unnest(list_transform(range(1, length(text) - 3), lambda place: text[place:place + 4])) as run
    from (select distinct lower({{ name | identifier }}::varchar) as text from result)
)
where run in (from starts)
{% endfor %}
