{% from 'evidence/words.sql' import cells_with_names, cells_with_secrets, name_words_of, ways_to_know_secrets, words_of %}
create or replace table signed_rows as
with secrets as (
    select null::varchar as secret
    {% for name in own %}union select {{ name | identifier }}::varchar from signed_rows {% endfor %}
    {% if others %}union from {{ others }}{% endif %}
),

{{ ways_to_know_secrets(are_strangers=true) }}

select * replace (
    {% for name in own %}{{ withheld | literal }} as {{ name | identifier }},{% endfor %}
    {% for name in texts %}
    {% set text = name | identifier %}
    case
        {% for each in own | map('identifier') %}
        when length({{ each }}::varchar) > 3 and contains(lower({{ text }}), lower({{ each }}::varchar)) then {{ withheld | literal }}
        {% if name not in groups %}
        {# A part of the row's own name, as in `Mr Lee's crown`. #}
        when list_has_any({{ name_words_of(each) }}, {{ words_of(text) }}) then {{ withheld | literal }}
        {% endif %}
        {% endfor %}
        {% if name not in groups %}
        when {{ text }} in ({{ cells_with_names(name, 'signed_rows') }}) then {{ withheld | literal }}
        {% endif %}
        when {{ text }} in ({{ cells_with_secrets(name, 'signed_rows') }}) then {{ withheld | literal }}
        else {{ text }}
    end as {{ text }},
    {% endfor %}
)
from signed_rows
