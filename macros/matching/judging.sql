{# A pass only finds sets of items. What makes one a match is the same for all, and is here. #}
{% macro add_pass(work, pass) %}
    {% if pass.kind not in ('zero', 'reference', 'reference_sums', 'columns') or pass.suggest %}
        {% do crossfoot.add_clue_steps(work) %}
    {% endif %}
    {% set found, judged = 'found_' ~ pass.number, 'judged_' ~ pass.number %}
    {% set open = crossfoot.open_where(work, pass) if pass.where else work.open %}
    {% set sets = crossfoot['sets_by_' ~ pass.kind](work, pass, open) %}
    {% do work.steps.update({found: 'select match_no, item, min(clue) as clue from (' ~ sets ~ ') as sets_found group by match_no, item'}) %}
    {% do work.steps.update({judged: crossfoot.judged_sets(pass, found)}) %}
    {% if pass.suggest %}
        {% do work.offered.append(judged) %}
    {% else %}
        {% do work.taken.append(judged) %}
        {% do work.steps.update({
            'open_' ~ pass.number: 'select * from ' ~ work.open ~ ' as earlier where not exists (select 1 from ' ~ judged ~ ' as taken where taken.item = earlier.item)'
        }) %}
        {% do work.update(open='open_' ~ pass.number) %}
    {% endif %}
{% endmacro %}


{% macro open_where(work, pass) %}
    {% set chosen %}
        select * from {{ work.open }}
        where item in (
            select item from (select item, side, amount_minor, currency, narrative, item_day as {{ adapter.quote('day') }} from items) as given
            where {{ pass.where }}
        )
    {% endset %}
    {% do work.steps.update({'chosen_' ~ pass.number: chosen}) %}
    {{ return('chosen_' ~ pass.number) }}
{% endmacro %}


{% macro judged_sets(pass, found) %}
{%- set is_by_amount = pass.kind in ('amount', 'equal_items', 'total', 'rivals', 'difference', 'subset') -%}
select members.item, judged.*
from {{ found }} as members
inner join (
    select
        match_no, last_day,
        {%- if pass.suggest %}
            difference_minor, days_apart, item_count, {{ pass.number }} as pass_number,
            case when is_by_reference then 2 when clue is not null then 1 else 0 end as strength,
        {%- endif %}
        cast('{{ pass.name }}' as varchar) as pass,
        cast({{ crossfoot.reason_of(pass) }} as varchar) as reason,
        {{ 'clue is null' if is_by_amount else 'false' }} as is_on_amount_alone
    from ({{ crossfoot.described_sets(found, is_by_amount) }}) as described
    where
        {#- Unique both ways: no item of it is in another set that this pass has found. #}
        {{ 'true' if pass.suggest else 'most_sets = 1 and difference_minor = 0' }}
        {#- What a run has left to a person stays so, or a statement would move when nothing had come. #}
        and {{ 'true' if pass.suggest else 'has_a_new_item' }}
        {%- for objection in crossfoot.objections(pass, is_by_amount) %}
            and not coalesce({{ objection }}, false)
        {%- endfor %}
        and not exists (
            select 1
            from (
                select match_no, count(*) as item_count from {{ found }} as proposed
                inner join refused on proposed.item = refused.item
                group by match_no, refused.match_id
            ) as turned_down
            where turned_down.match_no = described.match_no and turned_down.item_count = described.item_count
        )
) as judged on members.match_no = judged.match_no
{% endmacro %}


{% macro described_sets(found, is_by_amount) %}
select
    totals.*,
    {%- if is_by_amount %}
        coalesce(shared.reference, shared.clue) as clue, shared.reference is not null as is_by_reference
    {%- else %}
        own_clue as clue, own_clue is not null as is_by_reference
    {%- endif %}
from (
    select
        match_no,
        count(*) as item_count,
        max(set_count) as most_sets,
        bool_or(is_new) as has_a_new_item,
        min(members.clue) as own_clue,
        cast({{ crossfoot.exact_sum('(1 - 2 * is_target) * amount_minor') }} as bigint) as difference_minor,
        max(item_day) as last_day,
        max(day_no) - min(day_no) as days_apart
        {%- for side in ['source', 'target'] %}
            {%- set own = 'case when is_target = ' ~ loop.index0 ~ ' then ' -%}
            , min({{ own }} invoice end) as {{ side }}_invoice, min({{ own }} cheque end) as {{ side }}_cheque
            {%- if is_by_amount -%}
                , {{ crossfoot.any_bits('coalesce(' ~ own ~ ' lengths end, 0)') }} as {{ side }}_lengths
                , max({{ own }} naming end) as {{ side }}_naming
                , {{ crossfoot.any_bits('coalesce(' ~ own ~ ' ways end, 0)') }} as {{ side }}_ways
                , min({{ own }} named_month end) as {{ side }}_month
            {%- endif %}
        {%- endfor %}
        {%- if is_by_amount -%}
            , max(is_spoken_for) as is_spoken_for
            , bool_or(is_target = 0 and {{ crossfoot.is_like('words', '[A-Z]') }}) as source_has_words
        {%- else -%}
            , bool_or({{ crossfoot.has_word(crossfoot.recurring_words()) }}) as comes_every_time
            , min(invoice) <> max(invoice) or min(cheque) <> max(cheque) as has_two_numbers
        {%- endif %}
    from (select proposed.*, count(*) over (partition by item) as set_count from {{ found }} as proposed) as members
    inner join facts on members.item = facts.item
    {%- if is_by_amount %}
        left join marks on members.item = marks.item
    {%- endif %}
    group by match_no
) as totals
{%- if is_by_amount %}
    left join (
        select match_no, min(clue) as clue, min(case when is_rare then clue end) as reference
        from (
            select match_no, clues.clue, bool_or(is_rare) as is_rare
            from {{ found }} as members
            inner join clues on members.item = clues.item and clues.is_on_both_sides
            inner join facts on members.item = facts.item
            group by match_no, clues.clue
            having min(is_target) < max(is_target)
        ) as on_both
        group by match_no
    ) as shared on totals.match_no = shared.match_no
{%- endif %}
{% endmacro %}


{# SQL for each thing that keeps a set from being matched, or suggested. #}
{% macro objections(pass, is_by_amount) %}
    {% set found = [] %}
    {% for label in ['invoice', 'cheque'] %}
        {% set ours, theirs = 'source_' ~ label, 'target_' ~ label %}
        {% set differ %}
            {{ ours }} <> {{ theirs }} and {{ ours }} not like '%0' || {{ theirs }} and {{ theirs }} not like '%0' || {{ ours }}
            and (
                (item_count = 2 and length({{ ours }}) = length({{ theirs }}))
                or not (is_by_reference and strpos({{ ours }} || ' ' || {{ theirs }}, clue) > 0)
            )
        {% endset %}
        {% do found.append(differ) %}
    {% endfor %}
    {% for one, other in [('source', 'target'), ('target', 'source')] %}
        {% do found.append('%s_cheque = clue and %s_invoice = clue and %s_cheque is null' | format(one, other, other)) %}
    {% endfor %}
    {% if not is_by_amount %}
        {% if pass.kind == 'reversal' %}
            {% do found.append('has_two_numbers') %}
        {% elif pass.kind == 'reference' %}
            {#- A mandate's number is next week's too. -#}
            {% do found.append('comes_every_time and days_apart > 6 and source_invoice is null and target_invoice is null') %}
        {% endif %}
        {{ return(found) }}
    {% endif %}

    {% set is_unsupported = 'clue is null' if pass.suggest else 'not is_by_reference' %}
    {% set cheque = crossfoot.way_bits(['cheque']) %}
    {#- A bank always says that a line is a cheque, and the books need not. -#}
    {% do found.append(
        is_unsupported ~ ' and target_ways = ' ~ cheque ~ ' and source_has_words and ' ~ crossfoot.common_bits('source_ways', cheque) ~ ' = 0'
    ) %}
    {% if not pass.suggest %}
        {% do found.append('not is_by_reference and least(source_ways, target_ways) > 0 and ' ~ crossfoot.common_bits('source_ways', 'target_ways') ~ ' = 0') %}
        {% do found.append('item_count = 2 and source_month <> target_month') %}
    {% endif %}
    {#- One purchase is no batch. A deposit's own number is not expected to be that of any receipt in it. -#}
    {% if pass.kind == 'total' %}
        {% do found.append('clue is null and ' ~ crossfoot.common_bits('source_ways', crossfoot.way_bits(['card', 'cash'])) ~ ' > 0') %}
    {% else %}
        {% do found.append(is_unsupported ~ ' and ' ~ crossfoot.common_bits('source_lengths', 'target_lengths') ~ ' > 0') %}
    {% endif %}
    {% if pass.kind != 'rivals' %}
        {#- A deposit is not expected to name those whose receipts are in it. -#}
        {% do found.append('clue is null and source_naming + target_naming >= ' ~ (4 if pass.kind == 'total' or pass.suggest else 3)) %}
        {% do found.append('not is_by_reference and is_spoken_for = 1') %}
    {% endif %}
    {{ return(found) }}
{% endmacro %}


{# Whatever comes from an item's text stands in double quotes, so that it can be withheld. #}
{% macro reason_of(pass) %}
    {% set clue = "'\"' || clue || '\"'" %}
    {% set mention = "coalesce(', both sides mention ' || " ~ clue ~ ", ', with no name or reference in common')" %}
    {% set apart = "case days_apart when 0 then 'on the same day' when 1 then 'a day apart' else cast(days_apart as varchar) || ' days apart' end" %}
    {% set count = 'cast(item_count - 1 as varchar)' %}
    {% set within = 'within ' ~ pass.get('within_days') ~ ' days' %}
    {{ return({
        'zero': "'It moves no money.'",
        'reference': "'Both carry the reference ' || " ~ clue ~ " || ', and their amounts are equal.'",
        'reference_sums': "'They share references, such as ' || " ~ clue ~ " || ', and the two sides add up to the same amount.'",
        'columns': crossfoot.quoted_text('They have the same ' ~ pass.get('equal', []) | join(' and ') ~ ', and the two sides add up to the same amount.'),
        'amount': "'They are for the same amount ' || " ~ apart ~ ' || ' ~ mention ~ " || ', and neither has an unmatched rival " ~ within ~ ".'",
        'equal_items': "'They are all for the same amount' || " ~ mention ~ " || ', and each side has as many " ~ within ~ ".'",
        'total': "'One line is the total of ' || " ~ count ~ " || ' items of one day or batch' || " ~ mention ~ " || ', and nothing else " ~ within ~ " adds up to it.'",
        'reversal': "'One reverses the other ' || replace(" ~ apart ~ ", 'apart', 'later') || ', so they cancel.'",
        'rivals': "'They are for the same amount ' || " ~ apart ~ ' || ' ~ mention ~ " || ', but that alone does not prove it.'",
        'difference': "'They are for nearly the same amount ' || " ~ apart ~ ' || ' ~ mention ~ " || ', and the difference needs a reason.'",
        'subset': "'One line is the sum of ' || " ~ count ~ " || ' items " ~ within ~ "' || " ~ mention ~ " || ', which may be chance.'",
    }[pass.kind]) }}
{% endmacro %}
