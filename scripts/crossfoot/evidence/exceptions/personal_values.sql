{#-
A value may stand inside a list, a JSON text or a label, so both sides are cut at whatever could set it off.
A word, a number or a day can be someone's by chance, so those count only where a worked-out column holds nothing else.
-#}
{% macro cut(value, also='') %}
    list_transform(regexp_split_to_array(lower({{ value }}::varchar), '["'';,|:=(){}\[\]{{ also }}]'), lambda piece: trim(piece))
{% endmacro %}
{% from 'evidence/words.sql' import cells_with_names, cells_with_secrets, ways_to_know_secrets %}
with secrets as (from personal_values where node = $1 and name = $2),

pieces as (select distinct unnest({{ cut('secret') }}) as piece from secrets),

single_words as (select distinct unnest({{ cut('secret', '\\s@') }}) as word from secrets),

{# A test's author may cut a value short or run its words together. What the test's own text says is no secret. #}
starts as (select distinct word[:5] as start from single_words where regexp_matches(word, '^\pL{4}.') and not contains({{ sql | literal }}, start)),

{{ ways_to_know_secrets(are_strangers, names='from personal_values where node = $1') }}

{# Each column with the `cell` in which a value was found, or with none if all of it is in doubt. #}
select null::varchar as name, null::varchar as cell where false
{% for name in sentences %}
union all
select {{ name | literal }}, cell from ({{ cells_with_secrets(name, 'result') }} union {{ cells_with_names(name, 'result') }})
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
select distinct {{ name | literal }}, cell
from (
    select cell, unnest(list_transform(range(1, length(text) - 3), lambda place: text[place:place + 4])) as run
    from (select distinct {{ name | identifier }}::varchar as cell, lower(cell) as text from result)
)
where run in (from starts)
{% endfor %}
