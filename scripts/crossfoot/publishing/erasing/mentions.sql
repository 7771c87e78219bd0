{#- The rows of `texts` that are withheld for this record's sake today, and that nothing would know once it is erased. -#}
{% from 'evidence/words.sql' import cells_of, cells_with_names, cells_with_secrets, name_words_of, ways_to_know_secrets, words_of %}
with secrets as (
    select secret from own_values
    where {{ words_of('secret') }} not in (select {{ words_of('words') }} from others_values)
),

{{ ways_to_know_secrets(are_strangers=false) }},

own_words as (
    select word from name_words
    except
    select unnest({{ words_of('words') }}) from others_values
),

each_word as (select cell, unnest(words) as word from ({{ cells_of('cell', 'texts') }}))

select name, "key", bool_and(is_whole) as is_whole, list(distinct cell) as cells
from texts
where cell in (
    {{ cells_with_secrets('cell', 'texts') }}
    union
    select cell from each_word
    where word in (from own_words) and (length(word) > 3 or cell in ({{ cells_with_names('cell', 'texts') }}))
)
{# On its own record, so does a word that other people share. #}
or (is_own and list_has_any({{ words_of('cell') }}, (select flatten(list({{ name_words_of('secret') }})) from own_values)))
group by all
order by all
