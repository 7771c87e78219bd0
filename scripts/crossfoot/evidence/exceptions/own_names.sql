{#- A branch that is called like one of its many clients names nobody, so half of a text's people must be named by it. -#}
{% from 'evidence/words.sql' import name_words_of, words_of %}
select name, cell
from suspects
where words in (
    select words
    from (select pair, {{ words_of('cell') }} as words, secret from beside_names where secret is not null)
    group by pair, words
    having 2 * count(*) filter (list_has_any({{ name_words_of('secret') }}, words)) >= count(*)
)
