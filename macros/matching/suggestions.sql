{# Equal amounts that no pass could settle. An item with more than five of them near it is offered none. #}
{% macro sets_by_rivals(work, pass, open) %}
    {% set neighbours = crossfoot.add_neighbours_step(work, pass, crossfoot.by_clue(open), ['pot', 'amount_minor', 'clue'], 5) %}
    {% set pairs %}
        select least(item, neighbour) as first_item, greatest(item, neighbour) as second_item
        from {{ neighbours }}
        group by 1, 2, clue
        having count(*) = 2
        union all
        select item, other_item from {{ crossfoot.linked_items(open) }} as linked where is_target = 0 and amount_minor = other_amount
    {% endset %}
    {{ return(crossfoot.pairs_as_sets(pairs)) }}
{% endmacro %}


{# Only neighbours in the order of amounts are compared. Any two within the window share one of the two grids of days. #}
{% macro sets_by_difference(work, pass, open) %}
    {% set width = 2 * pass.within_days + 2 %}
    {% set next = 'over (partition by pot, clue, shift, day_no + shift - (day_no + shift) % ' ~ width ~ ' order by amount_minor, item)' %}
    {% set gap = 'abs(' ~ crossfoot.widened('amount_minor') ~ ' - other_amount)' %}
    {% set by_tolerance = gap ~ ' <= ' ~ pass.tolerance %}
    {% set by_percent = gap ~ ' * 100 <= ' ~ pass.percent ~ ' * ' ~ crossfoot.widened('greatest(abs(amount_minor), abs(other_amount))') %}
    {% set pairs %}
        select item as first_item, other_item as second_item
        from (
            select item, amount_minor, other_item, other_amount, clue
            from (
                select
                    given.*,
                    lead(item) {{ next }} as other_item,
                    lead(amount_minor) {{ next }} as other_amount,
                    lead(day_no) {{ next }} as other_day,
                    lead(is_target) {{ next }} as other_is_target
                from {{ crossfoot.by_clue(open) }} as given
                cross join (values (0), ({{ width // 2 }})) as grids (shift)
            ) as ordered
            where is_target <> other_is_target and abs(day_no - other_day) <= {{ pass.within_days }}
            union all
            select item, amount_minor, other_item, other_amount, token from {{ crossfoot.linked_items(open) }} as linked where is_target = 0
        ) as near
        where
            amount_minor <> other_amount and (amount_minor > 0) = (other_amount > 0)
            and case clue when '' then {{ by_tolerance }} and {{ by_percent }} else {{ by_tolerance }} or {{ by_percent }} end
    {% endset %}
    {{ return(crossfoot.pairs_as_sets(pairs)) }}
{% endmacro %}


{# Among more than twelve items, some few would add up to almost anything. #}
{% macro sets_by_subset(work, pass, open) %}
{%- set rows = '(select given.*, amount_minor > 0 as is_receipt from ' ~ crossfoot.by_clue(open) ~ ' as given)' -%}
{%- set neighbours = crossfoot.add_neighbours_step(work, pass, rows, ['pot', 'is_receipt', 'clue'], 12) -%}
{%- set parts = '(select * from ' ~ neighbours ~ ' where abs(neighbour_amount) < abs(amount_minor))' -%}
{%- for size in range(2, pass.most_items + 1) %}
    {%- set places = range(1, size + 1) %}
    {{ 'union all' if not loop.first }}
    select
        {{ crossfoot.match_number('part_1.item + part_' ~ places | join('.neighbour + part_') ~ '.neighbour') }} as match_no,
        case place {% for n in places %}when {{ n }} then part_{{ n }}.neighbour {% endfor %}else part_1.item end as item,
        cast(null as varchar) as clue
    from {{ parts }} as part_1
    {%- for n in places[1:] %}
        inner join {{ parts }} as part_{{ n }}
            on {{ crossfoot.same_key(['item', 'clue'], 'part_1', 'part_' ~ n) }} and part_{{ n - 1 }}.neighbour < part_{{ n }}.neighbour
    {%- endfor %}
    cross join (values (0), ({{ places | join('), (') }})) as places (place)
    where {{ crossfoot.widened('part_1.amount_minor') }} - part_{{ places | join('.neighbour_amount - part_') }}.neighbour_amount = 0
{%- endfor %}
{% endmacro %}


{# Each item's best suggestion, and the ids of all of its own, best first. One that is nobody's best is dropped. #}
{% macro add_ranking_step(work) %}
    {% set offers = [] %}
    {% for step in work.offered %}
        {% do offers.append('select * from ' ~ step) %}
    {% endfor %}
    {% set order = 'order by strength desc, pass_number, days_apart, abs(difference_minor), item_count, match_no' %}
    {% set ranked %}
        select
            item,
            min(case when place = 1 then match_no end) as match_no,
            min(case when place = 1 then pass end) as pass,
            min(case when place = 1 then reason end)
            || case when count(*) > 1 then ' It is the best of ' || cast(count(*) as varchar) || ' suggestions.' else '' end as reason,
            min(case when place = 1 then difference_minor end) as difference_minor,
            max(strength) = 0 as is_on_amount_alone,
            {{ dbt.listagg(crossfoot.as_hex('match_no'), "' '", 'order by place') }} as suggestions
        from (
            select placed_offers.*, min(place) over (partition by match_no) as best_place
            from (
                select offers.*, row_number() over (partition by item {{ order }}) as place
                from (
                    select every_offer.*, min(pass_number) over (partition by match_no) as first_pass
                    from ({{ offers | join(' union all ') }}) as every_offer
                ) as offers
                where pass_number = first_pass
            ) as placed_offers
        ) as compared
        where best_place = 1
        group by item
    {% endset %}
    {% set nothing %}
        select item, item as match_no, pot as pass, pot as reason, item as difference_minor, false as is_on_amount_alone, pot as suggestions
        from open_0 where false
    {% endset %}
    {% do work.steps.update(suggested=ranked if offers else nothing) %}
{% endmacro %}
