{#-
Each of these exceptions with `stake`: its part of the money in question, so that any sum of stakes counts money once.
A record counts under one of the rules that found it. Totals count for what the records of their sides do not explain.
Give it the accepted ones too, so that an acceptance changes no stake.
A file that is out in several currencies has one more row for each that `is_a_further_currency`.
-#}
{% macro same_day(one, other) %}{{ one }}._roots = {{ other }}._roots and {{ one }}._day is not distinct from {{ other }}._day{% endmacro %}
with sides as (
    select rule, roots::varchar[] as roots, seeds::varchar[] as seeds, compares_totals
    from rule_results
    where roots is not null
    qualify entry = max(entry) over (partition by rule)
),

{# Rivals for one pairing are at stake for what one side has over the other. #}
netted as (
    select *, case when contest is null then abs(delta_minor::hugeint) else least(
        abs(delta_minor::hugeint),
        greatest(0, sign(delta_minor) * sum(delta_minor) over rivals - coalesce(abs(sum(delta_minor) over earlier_on_its_side), 0))
    ) end as _value
    from ({{ exceptions }})
    window
        rivals as (partition by rule, rule_version, currency, contest),
        earlier_on_its_side as (
            partition by rule, rule_version, currency, contest, sign(delta_minor) order by key rows between unbounded preceding and 1 preceding
        )
),

{# While runs are blocked, two versions of a rule may each have the same record. Here they are two rules. #}
described as (
    select
        found.* replace (coalesce(_value, 0) as _value, rule_version || ' ' || found.rule as rule),
        found.rule as _rule,
        coalesce(roots, [found.rule]) as _roots,
        seeds as _seeds,
        json_exists(subject, '$.measure') or coalesce(compares_totals, false) as _is_total,
        list_sort(json_extract_string(subject, '$.*')) as _record,
        list_sort(json_keys(subject)) as _named_by,
        (
            select nullif(concat_ws(' | ', definition ->> '$.where', definition ->> '$.arguments.source_where', definition ->> '$.arguments.target_where'), '')
            from rules
            where rules.rule = found.rule
        ) as _only_where,
        exists (select 1 from rules where rules.rule = found.rule and version = rule_version and gate = 'hard') as _blocks
    from netted as found
    left join sides using (rule)
),

{#
A record explains only the totals of its own day. Days share one reckoning, with no `_day`, where a record lies in two of
them, and all do where anything of those sides has no day.
#}
linked_days as (
    select distinct _roots, unnest(case
        when _is_total and not json_exists(subject, '$.measure') then [null]
        when finding = 'moved' or other_date <> event_date then [event_date, other_date]
        when event_date is null then [null]
    end) as _day
    from described
    where _value > 0 or finding in ('changed', 'moved')
),

{# A singular total may name its month, as 2026-09 or by a day of it. Then months are reckoned apart, if each has one. #}
in_months as (
    select *, _is_total and not json_exists(subject, '$.measure') as _is_singular, case
        when _is_singular then try_strptime(left(list_filter(
            _record, lambda part: regexp_full_match(part, '\d{4}-\d\d(-01( 00:00:00)?)?')
        )[1], 7), '%Y-%m')::date
        when date_trunc('month', coalesce(other_date, event_date)) = date_trunc('month', event_date)
            and (finding is distinct from 'moved' or other_date is not null) then date_trunc('month', event_date)::date
    end as _month
    from described
),

monthly as (
    select _roots
    from in_months
    where _value > 0 or finding in ('changed', 'moved')
    group by all
    having bool_or(_is_singular and _value > 0) and bool_and(_month is not null)
),

valued as (
    select in_months.* exclude (_is_singular, _month), case
        when _roots in (from monthly) then _month
        when not exists (
            select 1 from linked_days where linked_days._roots = in_months._roots and coalesce(_day = in_months.event_date, true)
        ) then event_date
    end as _day
    from in_months
),

{# An item that has not cleared has its own sign, and one that only the source has lowers the difference. #}
records as (
    select *, sign(delta_minor) * _value * if(ends_with(rule, '_items_clear') and finding = 'missing', -1, 1) as _delta
    from valued
    where _value > 0 and not _is_total
),

{# One rule may name a record by its id, and another by its id and its branch. #}
named_twice as (
    select long.key, min(short._record) as _short_name, arg_min(short._named_by, short._record) as _short_key
    from (select *, _record[1] as _part from records) as short
    inner join (select *, unnest(_record) as _part from records where len(_record) > 1) as long using (_part, _value, currency)
    where
        len(short._record) < len(long._record) and list_has_all(long._record, short._record)
        and list_has_any(short._roots, long._roots) and coalesce(short.event_date = long.event_date, true)
    group by all
),

named_once as (
    select * replace (coalesce(_short_name, _record) as _record, coalesce(_short_key, _named_by) as _named_by)
    from records
    left join named_twice using (key)
),

counted as (
    select key, currency, _roots, _day, _delta, _value as stake
    from named_once as records
    where not exists (
        select 1 from named_once as other
        where
            other._record = records._record and other.currency = records.currency and other.rule <> records.rule
            and list_has_any(other._roots, records._roots)
            {# Payment 1002 need not be order 1002, though `id` may well be `payment_id`. #}
            and (
                other._value = records._value or other._named_by = records._named_by
                or ends_with(other._named_by[1], '_' || records._named_by[1]) or ends_with(records._named_by[1], '_' || other._named_by[1])
            )
            {# Two tables may each have a record 7. With no day to tell by, the value or the tables must agree. #}
            and coalesce(
                other.event_date in (records.event_date, coalesce(records.other_date, records.event_date))
                or coalesce(other.other_date, other.event_date) = records.event_date,
                other._value = records._value or (other._roots = records._roots and other._seeds = records._seeds)
            )
            and (other._value, other._blocks, other.rule) > (records._value, records._blocks, records.rule)
    )
),

{# A record that the target has in another currency is short in its own, and also puts that currency's totals over. #}
in_other_currencies as (
    select key, rule, _roots, _day, theirs ->> 'currency' as currency, try_cast(theirs ->> list_filter(
        json_keys(ours), lambda name: try_cast(ours ->> name as hugeint) = -_delta
    )[1] as hugeint) as _delta
    from (select *, try_cast(source_value as json) as ours, try_cast(target_value as json) as theirs from records where finding = 'changed')
    where (ours ->> 'currency') <> (theirs ->> 'currency')
),

{% set by_sign = 'sum(greatest(_delta, 0)) as over, sum(greatest(-_delta, 0)) as short' %}
{# A rule's records explain a total even where their money is counted under another rule. #}
explained as (
    select currency, _roots, _day, null as rule, {{ by_sign }}
    from (from counted union all by name select * exclude (rule) from in_other_currencies where key in (select key from counted))
    group by all
    union all
    select currency, _roots, _day, rule, {{ by_sign }} from (from records union all by name from in_other_currencies) group by all
),

{# A record that differs in more than its amount may be in another group on each side, and so put two totals out. #}
compared as (
    select
        _roots,
        _day,
        bool_or(finding = 'moved' or other_date <> event_date or (finding = 'changed' and (_value = 0 or not regexp_full_match(
            concat(source_value, target_value), '[-0-9.]*|(\{"[^"]*":"[-0-9.]*"\})*'
        )))) as may_be_regrouped
    from valued
    where not _is_total and (_value > 0 or finding in ('changed', 'moved'))
    group by all
),

{# Of several rules that total the same records, the one that finds most in a day stands for them all. #}
best_of_a_filter as (
    from (select *, sum(_value) over (partition by rule, currency, _day) as _of_its_rule from valued where _value > 0 and _is_total)
    qualify rule = first(rule) over (partition by _roots, currency, _day, _only_where order by _of_its_rule desc, _blocks desc, rule)
),

{# Rules with different filters are taken for parts of the whole, so together they are set against one that has none. #}
totals as (
    select
        *,
        delta_minor::hugeint as _delta,
        sum(_value) over (partition by _roots, currency, _day, _is_a_part order by _value, key) as _so_far
    from (
        select *, _only_where is not null as _is_a_part, sum(_value) over (partition by _roots, currency, _day, _only_where is null) as _found_that_day
        from best_of_a_filter
    )
    qualify _is_a_part = first(_is_a_part) over (partition by _roots, currency, _day order by _found_that_day desc, _blocks desc, rule)
),

{# Which group a record is in is not known, nor whether two rules subtract in the same direction. #}
unexplained as (
    select
        own._roots,
        own.currency,
        own._day,
        coalesce(explained.over, 0) as _over,
        coalesce(explained.short, 0) as _short,
        case when may_be_regrouped then greatest(0, abs(own.over - own.short) - abs(_over - _short)) else least(
            greatest(0, own.over - _over) + greatest(0, own.short - _short),
            greatest(0, own.over - _short) + greatest(0, own.short - _over)
        ) end as net
    from (select _roots, currency, _day, {{ by_sign }} from totals group by all) as own
    left join explained on {{ same_day('own', 'explained') }} and own.currency = explained.currency
    inner join compared on {{ same_day('own', 'compared') }}
    qualify row_number() over (partition by own._roots, own.currency, own._day order by net) = 1
),

stakes as (
    select key, stake from counted
    union all
    select key, least(_value, greatest(0, _so_far - coalesce(_found_that_day - unexplained.net, 0)))
    from totals
    left join unexplained on {{ same_day('totals', 'unexplained') }} and totals.currency = unexplained.currency
)

{% set columns = 'valued.* exclude (_value, _day, _roots, _seeds, _is_total, _record, _named_by, _only_where, _blocks, _rule)' %}
select {{ columns }} replace (_rule as rule), _blocks as is_hard, coalesce(stake, 0) as stake, false as is_a_further_currency
from valued
left join stakes using (key)

union all

select {{ columns }} replace (_rule as rule, further.key as currency, further.value::bigint as delta_minor), _blocks, abs(further.value::hugeint), true
from (from valued where other_currencies is not null) as valued, json_each(other_currencies) as further
