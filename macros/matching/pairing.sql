{# The open items once as they are, with '' for a clue, and once for each clue that fits the condition. #}
{% macro by_clue(open, condition='is_on_both_sides', plain=true) %}
(
    select given.*, clue from {{ open }} as given inner join clues on given.item = clues.item where {{ condition }}
    {%- if plain %}
        union all
        select given.*, '' from {{ open }} as given
    {%- endif %}
)
{% endmacro %}


{# A count over the days within reach. Days are counted first, so that 100,000 equal items cost no more than one. #}
{% macro over_days(keys, before, after) %}
    {{ return('over (partition by ' ~ keys ~ ' order by day_no range between ' ~ before ~ ' preceding and ' ~ after ~ ' following)') }}
{% endmacro %}


{# Of `rows` with equal keys, each two of which one `is_second` and each is the other's only one within the days. #}
{% macro unique_pairs(rows, keys, is_second, before, after) %}
{%- set from_first, from_second = crossfoot.over_days(keys, before, after), crossfoot.over_days(keys, after, before) -%}
{%- set next = 'over (partition by ' ~ keys ~ ' order by day_no, is_second)' -%}
select distinct
    case is_second when 0 then item else next_item end as first_item,
    case is_second when 0 then next_item else item end as second_item
from (
    {#- Two such are next to each other by day, since anything between them would be a rival of one. #}
    select item, is_second, lead(item) {{ next }} as next_item, lead(is_second) {{ next }} as next_is_second, lead(day_no) {{ next }} - day_no as gap
    from (
        select
            days.*,
            case is_second when 0 then sum(is_second * item_count) {{ from_first }} else sum((1 - is_second) * item_count) {{ from_second }} end as others
        from (
            select {{ keys }}, day_no, {{ is_second }} as is_second, count(*) as item_count, min(item) as item
            from {{ rows }} as given
            group by {{ keys }}, day_no, {{ is_second }}
        ) as days
    ) as looked_for
    where item_count = 1 and others = 1
) as without_rivals
where is_second <> next_is_second and gap <= case is_second when 0 then {{ after }} else {{ before }} end
{% endmacro %}


{% macro pairs_as_sets(pairs, clue='cast(null as varchar)') %}
select
    {{ crossfoot.match_number('first_item + second_item') }} as match_no,
    case place when 1 then first_item else second_item end as item,
    {{ clue }} as clue
from ({{ pairs }}) as pairs
cross join (values (1), (2)) as places (place)
{% endmacro %}


{# Each group of `rows` whose two sides add up to the same amount within the days, and that passes a further test. #}
{% macro balanced_sets(rows, keys, within_days, having='true', clue='cast(null as varchar)') %}
select match_no, item, {{ clue }} as clue
from {{ rows }} as given
inner join (
    select {{ keys | join(', ') }}, {{ crossfoot.match_number(crossfoot.exact_sum('item')) }} as match_no
    from {{ rows }} as given
    group by {{ keys | join(', ') }}
    having
        min(is_target) < max(is_target) and {{ crossfoot.exact_sum('(1 - 2 * is_target) * amount_minor') }} = 0
        and max(day_no) - min(day_no) <= {{ within_days }} and {{ having }}
) as balanced on {{ crossfoot.same_key(keys, 'given', 'balanced') }}
{% endmacro %}


{# Adds a step with each item and its `neighbour`s of the other side, unless it has more than `most` within the days. #}
{% macro add_neighbours_step(work, pass, rows, keys, most) %}
    {% set celled, name = 'celled_' ~ pass.number, 'neighbours_' ~ pass.number %}
    {% set listed, days = keys | join(', '), crossfoot.over_days(keys | join(', '), pass.within_days, pass.within_days) %}
    {% set cells %}
        (
            select
                days.*,
                case is_target when 0 then sum(is_target * item_count) {{ days }} else sum((1 - is_target) * item_count) {{ days }} end as others
            from (select {{ listed }}, day_no, is_target, cell, count(*) as item_count from {{ celled }} group by {{ listed }}, day_no, is_target, cell) as days
        )
    {% endset %}
    {% set neighbours %}
        select distinct own.item, own.amount_minor, own.clue, other.item as neighbour, other.amount_minor as neighbour_amount
        from (
            select ours.cell, theirs.cell as other_cell
            from {{ cells }} as ours
            inner join {{ cells }} as theirs
                on {{ crossfoot.same_key(keys, 'ours', 'theirs') }} and ours.is_target = 1 - theirs.is_target
                and theirs.day_no between ours.day_no - {{ pass.within_days }} and ours.day_no + {{ pass.within_days }}
            where ours.others between 1 and {{ most }} and theirs.item_count <= {{ most }}
        ) as near
        inner join {{ celled }} as own on near.cell = own.cell
        inner join {{ celled }} as other on near.other_cell = other.cell
    {% endset %}
    {#- Items are joined by their cell's number alone, which leaves no planner a way to pair all those of one amount. -#}
    {% do work.steps.update({celled: 'select given.*, dense_rank() over (order by ' ~ listed ~ ', day_no, is_target) as cell from ' ~ rows ~ ' as given'}) %}
    {% do work.steps.update({name: neighbours}) %}
    {{ return(name) }}
{% endmacro %}


{# Each two open items of opposite sides that share a rare reference. #}
{% macro linked_items(open) %}
{%- set rare -%}
    (select * from refs where is_rare and on_fewer_side > 0 and item in (select item from {{ open }}))
{%- endset -%}
(
    select
        own.item, own.amount_minor, own.day_no, own.is_target,
        other.item as other_item, other.amount_minor as other_amount, other.day_no as other_day, min(own.token) as token
    from {{ rare }} as own
    inner join {{ rare }} as other on own.pot = other.pot and own.token = other.token and own.is_target = 1 - other.is_target
    group by 1, 2, 3, 4, 5, 6, 7
)
{% endmacro %}
