{#- A value's words in lower case, so that a name is found however it is punctuated. -#}
{% macro words_of(value) %}regexp_extract_all(lower({{ value }}::varchar), '[\pL\pN]+'){% endmacro %}

{#- Its runs of nine digits or more, however they are spaced. -#}
{% macro long_numbers_of(value) %}regexp_extract_all(regexp_replace({{ value }}::varchar, '[-+ ()./]', '', 'g'), '\d{9,}'){% endmacro %}

{#-
Two steps, by which the column `secret` of the step `secrets` is known within a text. Of somebody who has nothing to do
with that text, one word alone proves nothing, since it may be a surname and a campus too.
-#}
{% macro ways_to_know_secrets(are_strangers) %}
phrases as (
    select distinct array_to_string(words[:3], ' ') as start, ' ' || array_to_string(words, ' ') || ' ' as phrase
    from (
        select {{ words_of('secret') }} as words from secrets
        {% for format in ['%d %m %Y', '%m %d %Y'] %}
        union all
        select string_split(strftime(try_cast(secret as date), '{{ format }}'), ' ') from secrets where secret like '____-__-__'
        {% endfor %}
    )
    where regexp_matches(array_to_string(words, ''), '\pL.{3}|.{7}')
        {% if are_strangers %}and (len(words) > 1 or regexp_matches(words[1], '\d{6}')){% endif %}
),

{# A phone's number ends the same with or without its country's code. #}
endings as (select distinct right(unnest({{ long_numbers_of('secret') }}), 9) as ending from secrets)
{% endmacro %}

{#- Each `cell` of a column that holds a whole secret. Runs of words are looked up, so that no two rows are paired. -#}
{% macro cells_with_secrets(name, table) %}
select cell
from (
    select cell, words, unnest(flatten(list_transform(range(1, len(words) + 1), lambda place: [
        words[place], array_to_string(words[place:place + 1], ' '), array_to_string(words[place:place + 2], ' ')
    ]))) as start
    from (select distinct {{ name | identifier }}::varchar as cell, {{ words_of(name | identifier) }} as words from {{ table }})
)
inner join phrases using (start)
where contains(' ' || array_to_string(words, ' ') || ' ', phrase)
union
select cell
from (
    select cell, unnest(list_transform(range(1, length(run) - 7), lambda place: run[place:place + 8])) as ending
    from (select distinct {{ name | identifier }}::varchar as cell, unnest({{ long_numbers_of(name | identifier) }}) as run from {{ table }})
)
where ending in (from endings)
{% endmacro %}
