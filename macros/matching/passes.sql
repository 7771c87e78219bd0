{# Each `sets_by_` macro gives a row for each item of each set that it finds among the `open` items. #}

{% macro sets_by_zero(work, pass, open) %}
select item as match_no, item, cast(null as varchar) as clue from {{ open }} where amount_minor = 0
{% endmacro %}


{# A third item with the same number and amount, even a matched one, shows a number that comes every time. #}
{% macro sets_by_reference(work, pass, open) %}
    {% set pairs %}
        select min(refs.item) as first_item, max(refs.item) as second_item, token
        from refs
        left join {{ open }} as still_open on refs.item = still_open.item
        where is_rare and on_fewer_side > 0
        group by refs.pot, token, refs.amount_minor
        having
            count(*) = 2 and count(still_open.item) = 2 and sum(refs.is_target) = 1
            and max(refs.day_no) - min(refs.day_no) <= {{ pass.within_days }}
    {% endset %}
    {{ return(crossfoot.pairs_as_sets(pairs, 'token')) }}
{% endmacro %}


{# All the items with one reference, or one item with all those whose references it lists. #}
{% macro sets_by_reference_sums(work, pass, open) %}
{%- set linked = 'linked_' ~ pass.number -%}
{%- do work.steps.update({linked: 'select * from ' ~ crossfoot.linked_items(open) ~ ' as linked'}) -%}
{%- set holders = '(select * from refs where on_fewer_side between 1 and 3 and item in (select item from ' ~ open ~ '))' -%}
{{ crossfoot.balanced_sets(holders, ['pot', 'token'], pass.within_days, 'min(amount_minor) < max(amount_minor)', 'given.token') }}
union all
select match_no, case place when 1 then links.item else other_item end, links.token
from {{ linked }} as links
inner join (
    select item, {{ crossfoot.match_number(crossfoot.exact_sum('other_item') ~ ' + item') }} as match_no
    from {{ linked }}
    group by item, amount_minor
    having count(*) > 1 and {{ crossfoot.exact_sum('other_amount') }} = amount_minor and max(abs(other_day - day_no)) <= {{ pass.within_days }}
) as lists on links.item = lists.item
cross join (values (1), (2)) as places (place)
{% endmacro %}


{% macro sets_by_columns(work, pass, open) %}
    {% set rows = '(select * from facts where item in (select item from ' ~ open ~ '))' %}
    {{ return(crossfoot.balanced_sets(rows, ['pot'] + pass.columns, pass.within_days)) }}
{% endmacro %}


{# The only two of an amount within the days, or the only two of them that share a name or a number. #}
{% macro sets_by_amount(work, pass, open) %}
    {% set pairs = crossfoot.unique_pairs(crossfoot.by_clue(open), 'pot, amount_minor, clue', 'is_target', pass.within_days, pass.within_days) %}
    {{ return(crossfoot.pairs_as_sets(pairs)) }}
{% endmacro %}


{#
A `stretch` is the items of one amount, with no longer gap between them than the window. It must have as many on each
side. One that outlasts the window, as a daily charge does, is cut on each day by which both sides have had as many.
#}
{% macro sets_by_equal_items(work, pass, open) %}
{%- set rows = 'alike_' ~ pass.number -%}
{%- set given = crossfoot.by_clue(open, plain=false) if pass.same_name else "(select given.*, '' as clue from " ~ open ~ ' as given)' -%}
{%- do work.steps.update({rows: 'select * from ' ~ given ~ ' as given'}) -%}
{%- set keys, days = 'pot, amount_minor, clue', pass.within_days -%}
{%- set stretch, part = 'partition by ' ~ keys ~ ', stretch', 'partition by ' ~ keys ~ ', stretch, part' -%}
select match_no, item, cast(null as varchar) as clue
from {{ rows }} as given
inner join (
    select
        {{ keys }}, day_no,
        {{ crossfoot.match_number('sum(item_sum) over (' ~ part ~ ')') }} as match_no,
        sum(sources) over ({{ part }}) as on_each_side,
        max(day_no) over ({{ part }}) - min(day_no) over ({{ part }}) as part_days
    from (
        select
            measured.*,
            case when stretch_days > {{ days }} then count(case when is_level then 1 end) over ({{ stretch }} order by day_no) else 0 end as part
        from (
            select
                stretched.*,
                sum(sources) over ({{ stretch }}) as all_sources,
                sum(targets) over ({{ stretch }}) as all_targets,
                max(day_no) over ({{ stretch }}) - min(day_no) over ({{ stretch }}) as stretch_days,
                sum(sources - targets) over ({{ stretch }} order by day_no) = sources - targets as is_level
            from (
                select gapped.*, count(case when gap > {{ days }} then 1 end) over (partition by {{ keys }} order by day_no) as stretch
                from (
                    select
                        {{ keys }}, day_no, sum(1 - is_target) as sources, sum(is_target) as targets, {{ crossfoot.exact_sum('item') }} as item_sum,
                        day_no - lag(day_no) over (partition by {{ keys }} order by day_no) as gap
                    from {{ rows }} as given
                    group by {{ keys }}, day_no
                ) as gapped
            ) as stretched
        ) as measured
        where all_sources = all_targets and all_sources > 1{{ ' and stretch_days <= ' ~ days if not pass.same_name }}
    ) as parted
) as parts on {{ crossfoot.same_key(['pot', 'amount_minor', 'clue', 'day_no'], 'given', 'parts') }}
where on_each_side <= {{ pass.most_items }} and part_days <= {{ days }}
{% endmacro %}


{# A lone item of the line's amount is a rival to any bundle, and is never taken here. #}
{% macro sets_by_total(work, pass, open) %}
{%- set bundled = 'bundled_' ~ pass.number -%}
{%- do work.steps.update({bundled: crossfoot.bundled_items(work, pass, open)}) -%}
{%- set rows -%}
    (
        select item, pot, amount_minor, day_no, is_target as line_side, 0 as is_bundle from {{ open }}
        union all
        select item, pot, amount_minor, day_no, 1 - is_target, 1 from {{ open }}
        union all
        select distinct bundle, pot, total, last_day, 1 - is_target, 1 from {{ bundled }}
    )
{%- endset -%}
select
    {{ crossfoot.match_number('first_item + second_item') }} as match_no,
    case place when 1 then first_item else members.item end as item,
    cast(null as varchar) as clue
from ({{ crossfoot.unique_pairs(rows, 'pot, amount_minor, line_side', 'is_bundle', pass.within_days, pass.within_days) }}) as pairs
inner join {{ bundled }} as members on pairs.second_item = members.bundle
cross join (values (1), (2)) as places (place)
{% endmacro %}


{# One side's receipts, or its payments: those of a day, of a day and a name or a first word, of a number, or of a `batch`. #}
{% macro bundled_items(work, pass, open) %}
{%- set labelled = 'labelled_' ~ pass.number -%}
{%- set keys = ['pot', 'is_target', 'is_receipt', 'label', 'on_day'] -%}
{%- set step -%}
    select given.*, amount_minor > 0 as is_receipt
    from (
        {%- if pass.batch %}
            select item, pot, is_target, amount_minor, day_no, {{ pass.columns[0] }} as label, 0 as on_day
            from facts
            where {{ pass.columns[0] }} is not null and item in (select item from {{ open }})
        {%- else %}
            select item, pot, is_target, amount_minor, day_no, clue as label, day_no as on_day from {{ crossfoot.by_clue(open, 'true') }} as daily
            union all
            select item, pot, is_target, amount_minor, day_no, clue, 0 from {{ crossfoot.by_clue(open, 'is_number', plain=false) }} as numbered
            union all
            {#- Such as a day's wages, whose word is nobody's name. #}
            select item, pot, is_target, amount_minor, day_no, '^' || {{ crossfoot.first_match('words', '^([A-Z]{3,})') }}, day_no
            from facts
            where item in (select item from {{ open }}) and {{ crossfoot.is_like('words', '^[A-Z]{3}') }}
        {%- endif %}
    ) as given
{%- endset -%}
{%- do work.steps.update({labelled: step}) -%}
select distinct item, bundles.pot, bundles.is_target, bundle, total, last_day
from {{ labelled }} as members
inner join (
    select
        {{ keys | join(', ') }},
        {{ crossfoot.match_number(crossfoot.exact_sum('item')) }} as bundle,
        {{ crossfoot.whole_number(crossfoot.exact_sum('amount_minor')) }} as total,
        count(*) as item_count,
        min(amount_minor) = max(amount_minor) as are_equal,
        min(day_no) as first_day,
        max(day_no) as last_day
    from {{ labelled }}
    group by {{ keys | join(', ') }}
) as bundles on {{ crossfoot.same_key(keys, 'members', 'bundles') }}
where
    item_count > 1
    {%- if not pass.batch %}
        and last_day - first_day <= {{ pass.within_days }}
        {#- Two round amounts add up to a third by chance too often. #}
        and not (item_count = 2 and are_equal)
        {#- Two strangers that the other passes have left of a day are not that day's total. #}
        and ((bundles.label <> '' and bundles.label not like '^%') or item_count > 2 or not exists (
            select 1
            from (
                select pot, is_target, day_no, amount_minor > 0 as is_receipt from (
                    select pot, case side when 'target' then 1 else 0 end as is_target, day_no, amount_minor from items
                ) as every_item
                group by 1, 2, 3, 4
                having count(*) > 2
            ) as busy
            where {{ crossfoot.same_key(['pot', 'is_target', 'is_receipt'], 'busy', 'bundles') }} and busy.day_no = bundles.on_day
        ))
    {%- endif %}
{% endmacro %}


{# A payment and an unrelated receipt of one amount are two open items. So one must say that it reverses, or both have one text, with a reference. #}
{% macro sets_by_reversal(work, pass, open) %}
{%- set opposed = 'opposed_' ~ pass.number -%}
{%- set step -%}
    select
        given.*,
        abs(given.amount_minor) as size,
        case when given.amount_minor > 0 then 1 else 0 end as is_receipt,
        words,
        {#- What the books call returned is goods, which the bank refunds. #}
        case
            when {{ crossfoot.has_word(crossfoot.reversal_words()) }} or (given.is_target = 0 and {{ crossfoot.has_word('RETURN|RETURNED') }}) then 1
            else 0
        end as reverses
    from {{ open }} as given
    inner join facts on given.item = facts.item
    where exists (
        select 1 from {{ open }} as other
        where {{ crossfoot.same_key(['pot', 'is_target'], 'other', 'given') }} and other.amount_minor = -given.amount_minor
    )
{%- endset -%}
{%- do work.steps.update({opposed: step}) -%}
{%- set original = 'select given.*, (1 - 2 * reverses) * amount_minor as original from ' -%}
{%- set named = '(' ~ original ~ crossfoot.by_clue(opposed, 'true', plain=false) ~ ' as given)' -%}
{%- set bare = '(' ~ original ~ opposed ~ ' as given where reverses = 0 or item not in (select item from clues))' -%}
{%- set referenced = '(select * from ' ~ opposed ~ ' where item in (select item from clues where is_rare))' -%}
{%- set pairs = [
    crossfoot.unique_pairs(named, 'pot, is_target, original, clue', 'reverses', 0, pass.within_days),
    crossfoot.unique_pairs(bare, 'pot, is_target, original', 'reverses', 0, [3, pass.within_days] | min),
    crossfoot.unique_pairs(referenced, 'pot, is_target, size, words', 'is_receipt', pass.within_days, pass.within_days),
] -%}
{{ crossfoot.pairs_as_sets(pairs | join(' union all ')) }}
{% endmacro %}
