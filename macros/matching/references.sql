{% macro add_reference_steps(work) %}
    {#- A card's last four digits are on all that was bought with it, and a ZIP code on all that was bought there. -#}
    {% set states = 'AK|AL|AZ|CA|CT|DC|FL|GA|IA|IL|KS|KY|LA|MA|MD|MI|MN|MO|MS|MT|NC|ND|NE|NH|NJ|NM|NV|NY|OH|RI|SC|SD|TN|TX|UT|VA|VT|WA|WI|WV|WY' %}
    {% set card, zip_code = '(?:CARD(?: NO)?(?: ENDING(?: IN)?)?[-.:#*X ]*|[*X]{2,})[0-9]{4}', '[A-Z],? (?:' ~ states ~ ') [0-9]{5}' %}
    {% set words = crossfoot.replace_all('words', '(?:' ~ card ~ '|' ~ zip_code ~ ')(?:$|[^0-9])', ' | ') %}
    {% set runs = crossfoot.each_match('facts', 'item', words, '[0-9]+(?:[-/._:, ][0-9]+)*', 'run') %}
    {% do work.steps.update(runs='select item, run, ' ~ crossfoot.is_like('run', '[^0-9]') ~ ' as is_punctuated from (' ~ runs ~ ') as found') %}
    {% do work.steps.update(punctuated=crossfoot.punctuated_numbers()) %}
    {% do work.steps.update(coded='select item, words from facts where ' ~ crossfoot.is_like('words', '[0-9][-._]?[A-Z]')) %}
    {% do work.steps.update(tokens=crossfoot.tokens_of_items()) %}
    {% do work.steps.update(refs=crossfoot.references_of_items()) %}
{% endmacro %}


{# Without dates, times and amounts. Spaces are doubled, so that two of those in a row each have their own. #}
{% macro punctuated_numbers() %}
{%- set not_references = ' (?:' ~ [
    '[0-9]{1,2}[-/.][0-9]{1,2}[-/.](?:20)?[0-9]{2}', '[0-9]{1,2}/(?:[0-9]{1,2}|20[0-9]{2})', '20[0-9]{2}[-/.][01]?[0-9](?:[-/.][0-3]?[0-9])?',
    '[0-9]{1,2}:[0-9]{2}(?::[0-9]{2})?', '[0-9]+(?:,[0-9]{3})*[.,][0-9]{2}',
] | join('|') ~ ') ' -%}
select item, {{ crossfoot.replace_all("' ' || replace(run, ' ', '  ') || ' '", not_references, ' ') }} as run
from runs
where is_punctuated
{% endmacro %}


{# Each number or code in an item's text, in each way that its punctuation can be read. One `is_whole` if it stands alone. #}
{% macro tokens_of_items() %}
{%- set date_or_postcode = '^(?:[0-9]{1,4}(?:' ~ crossfoot.month_words() ~ ')[0-9]{0,4}|[A-Z]{1,2}[0-9]{2,3}[ABD-HJLNP-UW-Z]{2})$' -%}
select facts.item, token, is_whole, is_open, is_target, pot, amount_minor, day_no
from (
    select item, token, max(is_whole) as is_whole, max(is_labelled) as is_labelled
    from (
        select item, ltrim(digits, '0') as token, case when length(digits) >= 4 then is_whole else 0 end as is_whole, 0 as is_labelled
        from (
            select item, run as digits, 1 as is_whole from runs where not is_punctuated
            union all
            select item, {{ crossfoot.replace_all('run', '[^0-9]', '') }}, 1 from punctuated where run like '% _%  _%'
            union all
            select item, {{ crossfoot.replace_all('part', '[^0-9]', '') }}, 1 from ({{ crossfoot.each_match('punctuated', 'item', 'run', '[^ ]+', 'part') }}) as spaced
            union all
            select item, part, 0 from ({{ crossfoot.each_match('punctuated', 'item', 'run', '[0-9]{3,}', 'part') }}) as parts
        ) as numbers
        where length(digits) >= 3
        {%- for number in ['invoice', 'cheque'] %}
            union all
            select item, {{ crossfoot.replace_all(number, '[A-Z]+$', '') }}, 1, 1 from facts where {{ number }} is not null
        {%- endfor %}
        {%- for is_whole, text in [(1, 'words'), (0, crossfoot.replace_all('words', '[-._]', ''))] %}
            union all
            select item, code, {{ is_whole }}, 0
            from ({{ crossfoot.each_match('coded', 'item', text, '[A-Z0-9]{5,}', 'code') }}) as codes
            where {{ crossfoot.is_like('code', '[0-9][A-Z]') }} and not {{ crossfoot.is_like('code', date_or_postcode) }}
        {%- endfor %}
    ) as readings
    group by item, token
    having max(length(token)) > 0
) as found
inner join facts on found.item = facts.item
where
    is_labelled = 1 or length(token) <> 4
    or token not between cast(extract(year from item_day) - 1 as varchar) and cast(extract(year from item_day) + 1 as varchar)
{% endmacro %}


{# A token that more than three items of a side share, such as an account's number, is not `is_rare`. #}
{% macro references_of_items() %}
select
    tokens.*,
    greatest(sources, targets) <= 3 as is_rare,
    least(sources, targets) as on_fewer_side
from tokens
inner join (
    select pot, token, sum(1 - is_target) as sources, sum(is_target) as targets
    from tokens
    group by pot, token
    {#- A piece of a longer number may be a branch or a series, unless some item has it alone. #}
    having max(is_whole) = 1 or length(token) >= 7 or (length(token) = 6 and {{ crossfoot.is_like('token', '[A-Z]') }})
) as holders on tokens.pot = holders.pot and tokens.token = holders.token
{% endmacro %}


{# What the passes on amounts go by. It is worked out once, for the items that are open when the first of them needs it. #}
{% macro add_clue_steps(work) %}
    {% if 'clues' not in work.steps %}
        {% do work.steps.update(names=crossfoot.names_of_items(work.open)) %}
        {% do work.steps.update(clues=crossfoot.clues_of_items(work.open)) %}
        {% do work.steps.update(marks=crossfoot.marks_of_items(work.open)) %}
    {% endif %}
{% endmacro %}


{% macro names_of_items(open) %}
{%- set texts -%}
    (
        select facts.item, is_open, is_target, pot, words from facts
        where not is_open or item in (select item from {{ open }})
    ) as texts
{%- endset -%}
select distinct item, is_open, is_target, pot, word
from ({{ crossfoot.each_match(texts, 'item, is_open, is_target, pot', 'words', '[A-Z]{3,}', 'word') }}) as found
where word not in ('{{ crossfoot.common_words() | join("', '") }}')
{% endmacro %}


{% macro clues_of_items(open) %}
select item, token as clue, true as is_number, is_rare, on_fewer_side > 0 as is_on_both_sides, 0 as naming
from refs
where item in (select item from {{ open }})
union all
{#- A word that only one side uses, and uses often, is a heading such as `sundries`. #}
select item, names.word, false, false, sides.is_on_both_sides, case when sides.is_on_both_sides then 2 when uses <= 24 then 1 else 0 end
from names
inner join (
    select pot, word, min(is_target) < max(is_target) as is_on_both_sides, count(*) as uses from names group by pot, word
) as sides on names.pot = sides.pot and names.word = sides.word
where is_open
{% endmacro %}


{#
What speaks against matching an item with a stranger. `lengths` has a bit for the length of each reference that the other
side lacks, since two such references of one length are of one kind, and disagree. `naming` is 1 for an item with a name, and 2 if
the other side uses that name too.
#}
{% macro marks_of_items(open) %}
select
    facts.item, coalesce(lengths, 0) as lengths, coalesce(is_spoken_for, 0) as is_spoken_for, coalesce(naming, 0) as naming,
    {{ crossfoot.ways_named() }} as ways, {{ crossfoot.month_named() }} as named_month
from facts
left join (
    select
        item,
        {{ crossfoot.any_bits('cast(case when on_fewer_side = 0 and is_whole = 1 then power(2, least(length(token), 40)) else 0 end as bigint)') }} as lengths,
        max(case when on_fewer_side > 0 and length(token) >= 5 then 1 else 0 end) as is_spoken_for
    from refs
    where is_rare and item in (select item from {{ open }})
    group by item
) as referenced on facts.item = referenced.item
left join (select item, max(naming) as naming from clues where not is_number group by item) as named on facts.item = named.item
where facts.item in (select item from {{ open }})
{% endmacro %}
