{#- A value's words in lower case, so that a name is found however it is punctuated or accented. `19th` is `19`. -#}
{% macro words_of(value) %}regexp_extract_all(
    regexp_replace(translate(strip_accents(lower({{ value }}::varchar)), 'øłđı', 'oldi'), '(\d)(?:st|nd|rd|th)\b', '\1', 'g'), '[\pL\pN]+'
){% endmacro %}

{#- A list of its words as they are, and of another as a bank spells them: `MUELLER` and `OROURKE`. -#}
{% macro spellings_of(value) %}
{%- set spelled = {"'": '', '’': '', 'ä': 'ae', 'ö': 'oe', 'ü': 'ue', 'ß': 'ss', 'æ': 'ae', 'ø': 'oe', 'å': 'aa'} -%}
[
    {{ words_of(value) }},
    {% set text %}{{ 'replace(' * spelled | length }}lower({{ value }}::varchar){% for one, other in spelled.items() %}, {{ one | literal }}, {{ other | literal }}){% endfor %}{% endset %}
    case when regexp_matches(lower({{ value }}::varchar), {{ ('[' ~ spelled | join ~ ']') | literal }}) then {{ words_of(text) }} else [] end
]
{%- endmacro %}

{#- If it is short enough for a name, its words of three letters or more. -#}
{% macro name_words_of(value) %}if(
    len({{ words_of(value) }}) <= 5, list_filter(flatten({{ spellings_of(value) }}), lambda word: regexp_full_match(word, '\pL{3,}')), []
){% endmacro %}

{#- Its runs of nine digits or more, however they are spaced. -#}
{% macro long_numbers_of(value) %}regexp_extract_all(regexp_replace({{ value }}::varchar, '[-+ ()./]', '', 'g'), '\d{9,}'){% endmacro %}

{#-
The steps by which the column `secret` of the step `secrets` is known within a text. Of somebody who has nothing to do
with that text, one word alone proves nothing, since it may be a surname and a campus too. `names` is a query of every
personal column, because a first name and a surname are often kept apart.
-#}
{% macro ways_to_know_secrets(are_strangers, names='from secrets') %}
{% set day_formats = [
    '%d %m %Y', '%m %d %Y', '%-d %-m %Y', '%-m %-d %Y', '%d %m %y', '%m %d %y', '%Y%m%d', '%d%m%Y',
    '%d %B %Y', '%-d %B %Y', '%d %b %Y', '%-d %b %Y', '%d %b %y', '%d%b%Y', '%B %-d %Y', '%b %-d %Y',
] %}
phrases as (
    select distinct array_to_string(words[:3], ' ') as start, ' ' || array_to_string(words, ' ') || ' ' as phrase
    from (
        from (select unnest({{ spellings_of('secret') }}) as words from secrets)
        where regexp_matches(array_to_string(words, ''), '\pL.{3}|.{7}')
            {% if are_strangers %}and (len(words) > 1 or regexp_matches(words[1], '\d{6}')){% endif %}
        union all
        {# A number plate or a postcode is often written without its space. #}
        select [array_to_string(words, '')]
        from (select {{ words_of('secret') }} as words from secrets where secret not like '____-__-__')
        where len(words) between 2 and 3 and length(array_to_string(words, '')) >= 6
        union all
        select string_split(lower(unnest([{% for format in day_formats %}strftime(day, '{{ format }}'), {% endfor %}])), ' ')
        from (select distinct try_cast(secret as date) as day from secrets where secret like '____-__-__')
    )
),

{# A phone's number ends the same with or without its country's code. #}
endings as (select distinct right(unnest({{ long_numbers_of('secret') }}), 9) as ending from secrets),

name_words as (
    select distinct unnest(flatten({{ spellings_of('secret') }})) as word
    from ({{ names }})
    where regexp_full_match(secret, '[\pL\pM]+(?:[ ,.''’-]+[\pL\pM]+){0,4}\.?')
)
{% endmacro %}

{#- Each `cell` of a column that holds a whole secret. Runs of words are looked up, so that no two rows are paired. -#}
{% macro cells_with_secrets(name, table) %}
select cell
from (
    select cell, words, unnest(flatten(list_transform(range(1, len(words) + 1), lambda place: [
        words[place], array_to_string(words[place:place + 1], ' '), array_to_string(words[place:place + 2], ' ')
    ]))) as start
    from ({{ cells_of(name, table) }})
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

{#- Each `cell` with two words of names side by side, in either order, or with one beside an initial or a title. -#}
{% macro cells_with_names(name, table) %}
select cell
from (
    select cell, unnest(words[:-2] || words[2:]) as word, unnest(words[2:] || words[:-2]) as neighbour
    from ({{ cells_of(name, table) }})
)
where word in (from name_words) and case
    when regexp_full_match(neighbour, '\pL') then length(word) > 3
    when neighbour in ('mr', 'mrs', 'ms', 'miss', 'mx', 'dr', 'prof', 'herr', 'frau', 'mme', 'shri', 'smt') then length(word) > 1
    else length(word) > 1 and neighbour in (from name_words)
end
{% endmacro %}

{% macro cells_of(name, table) %}
select distinct {{ name | identifier }}::varchar as cell, {{ words_of(name | identifier) }} as words from {{ table }}
{% endmacro %}
