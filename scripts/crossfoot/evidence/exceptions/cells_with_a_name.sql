{#- Each cell of these columns of `result` with a word of a name that node $1 has. -#}
{% from 'evidence/words.sql' import cells_of, name_words_of %}
with known as (select distinct unnest({{ name_words_of('secret') }}) as word from personal_values where node = $1)

{% for name in columns %}
select distinct lower({{ name | literal }}) as name, cell, words
from (select *, unnest(words) as word from ({{ cells_of(name, 'result') }}))
where word in (from known)
{{ 'union all' if not loop.last }}
{% endfor %}
