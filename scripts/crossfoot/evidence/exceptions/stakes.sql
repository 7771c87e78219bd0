{#-
Each of these exceptions with `stake`: its part of the money in question, so that any sum of stakes counts money once.
A record counts under one of the rules that found it. Totals count for what the open records of their sides do not explain.
-#}
with sides as (
    select rule, roots::varchar[] as roots, seeds::varchar[] as seeds, compares_totals
    from rule_results
    where roots is not null
    qualify entry = max(entry) over (partition by rule)
),

valued as (
    select
        found.*,
        coalesce(abs(delta_minor::hugeint), 0) as _value,
        coalesce(roots, [rule]) as _roots,
        seeds as _seeds,
        json_exists(subject, '$.measure') or coalesce(compares_totals, false) as _is_total,
        json_extract_string(subject, '$.*') as _record,
        coalesce(rule in (select rule from rules where gate = 'hard'), false) as _blocks
    from ({{ exceptions }}) as found
    left join sides using (rule)
),

{# An item that has not cleared has its own sign, and one that only the source has lowers the difference. #}
records as (
    select *, delta_minor::hugeint * if(ends_with(rule, '_items_clear') and finding = 'missing', -1, 1) as _delta
    from valued
    where _value > 0 and not _is_total
),

{# One rule may name a record by its id, and another by its id and its branch. #}
named_twice as (
    select long.key, min(short._record) as _short_name
    from (select *, _record[1] as _part from records) as short
    inner join (select *, unnest(_record) as _part from records where len(_record) > 1) as long using (_part, _value, currency)
    where
        len(short._record) < len(long._record) and list_has_all(long._record, short._record)
        and list_has_any(short._roots, long._roots) and coalesce(short.event_date = long.event_date, true)
    group by all
),

named_once as (select * replace (coalesce(_short_name, _record) as _record) from records left join named_twice using (key)),

counted as (
    select key, currency, _roots, _delta, _value as stake
    from named_once as records
    where not exists (
        select 1 from named_once as other
        where
            other._record = records._record and other.currency = records.currency and other.rule <> records.rule
            and list_has_any(other._roots, records._roots)
            {# Two tables may each have a record 7. With no day to tell by, the value or the tables must agree. #}
            and coalesce(
                other.event_date = records.event_date,
                other._value = records._value or (other._roots = records._roots and other._seeds = records._seeds)
            )
            and (other._value, other._blocks, other.rule) > (records._value, records._blocks, records.rule)
    )
),

{% set by_sign = 'sum(greatest(_delta, 0)) as over, sum(greatest(-_delta, 0)) as short' %}
{# A rule's records explain a total even where their money is counted under another rule. #}
explained as (
    select currency, _roots, null as rule, {{ by_sign }} from counted group by all
    union all
    select currency, _roots, rule, {{ by_sign }} from records group by all
),

{# A record that differs in more than its amount may be in another group on each side, and so put two totals out. #}
regrouped as (
    select distinct _roots, unnest([event_date, coalesce(other_date, if(finding = 'changed', event_date, null))]) as _day
    from valued
    where not _is_total and (finding = 'moved' or (finding = 'changed' and (_value = 0 or not regexp_full_match(
        concat(source_value, target_value), '[-0-9.]*|(\{"[^"]*":"[-0-9.]*"\})*'
    ))))
),

compared as (select distinct _roots from valued where not _is_total and (_value > 0 or finding in ('changed', 'moved'))),

{# Of several rules that total the same sides, the one that finds most stands for them all. #}
totals as (
    select *, delta_minor::hugeint as _delta, sum(_value) over (partition by rule, currency order by _value, key) as _so_far
    from (select *, sum(_value) over (partition by rule, currency) as _found from valued where _value > 0 and _is_total)
    qualify rule = first(rule) over (partition by _roots, currency order by _found desc, _blocks desc, rule)
),

{# It can only be in the totals of its own days, so only those are netted. #}
netted as (
    select _roots, currency, sum(_delta) as _delta
    from (
        select *, exists (
            select 1 from regrouped where regrouped._roots = totals._roots and coalesce(_day = totals.event_date, true)
        ) as _is_in_reach
        from totals
    )
    group by _roots, currency, if(_is_in_reach, null, key)
),

{# Which group a record is in is not known, nor whether two rules subtract in the same direction. #}
unexplained as (
    select
        _roots,
        currency,
        coalesce(explained.over, 0) as _over,
        coalesce(explained.short, 0) as _short,
        greatest(abs(own.over - own.short) - abs(_over - _short), least(
            greatest(0, own.over - _over) + greatest(0, own.short - _short),
            greatest(0, own.over - _short) + greatest(0, own.short - _over)
        )) as net
    from (select _roots, currency, {{ by_sign }} from netted group by all) as own
    left join explained using (_roots, currency)
    inner join compared using (_roots)
    qualify row_number() over (partition by _roots, currency order by net) = 1
),

stakes as (
    select key, stake from counted
    union all
    select key, least(_value, greatest(0, _so_far - coalesce(_found - unexplained.net, 0)))
    from totals
    left join unexplained using (currency, _roots)
)

select valued.* exclude (_value, _roots, _seeds, _is_total, _record, _blocks), _blocks as is_hard, coalesce(stake, 0) as stake
from valued
left join stakes using (key)
