{% set is_its_own %}({% for text in key %}key_{{ loop.index }} = {{ (text or '') | literal }}{{ ' and ' if not loop.last }}{% endfor %}){% endset %}
with own as (select words from {{ known }} where {{ is_its_own }})

select
    words,
    length(trim(words)) >= {{ shortest }} and words not in (
        select own.words
        from (select words from {{ known }} where not {{ is_its_own }}) as others
        inner join own on strpos(others.words, own.words) > 0
    ) as is_telling
from own
