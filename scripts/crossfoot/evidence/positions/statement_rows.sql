{% set groups %}{% for name in by %}{{ name | identifier }}, {% endfor %}currency{% endset %}
{% set no_text = 'cast(null as varchar)' %}
{% set signed = "case side when 'source' then amount_minor else -amount_minor end" %}
{% macro on_side(side) %}case side when '{{ side }}' then amount_minor else 0 end{% endmacro %}
{% macro row(as_at, line, key, day, amount, narrative, figures) %}
select
    {{ as_at }} as as_at, cast({{ line }} as varchar) as line, {{ key }} as "key", {{ day }} as "day", {{ groups }},
    cast({{ amount }} as bigint) as amount_minor, {{ narrative }} as narrative
    {% for name in measures %}, cast({{ figures.get(name[:-6], 0) }} as bigint) as {{ name }}{% endfor %}

{% endmacro %}
{#- Items that are brought forward count from their account's opening, with the rest of its balance. -#}
{% set entered %}
(
    select side, "key", "day", {{ groups }}, amount_minor, narrative, cleared_on, match_id, reason, difference_minor,
        {% set opened = accounts | selectattr('basis', 'eq', 'declared') | list %}
        {% if opened %}
        case
            {% for account in opened %}
            when currency is not distinct from {{ account.currency | literal }}
                {% for name, value in account.group.items() %} and {{ name | identifier }} = {{ value | literal }}{% endfor %}
                and "day" < date {{ account.day | literal }} then date {{ account.day | literal }}
            {% endfor %}
            else "day"
        end as entered_on
        {% else %}
        "day" as entered_on
        {% endif %}
    from {{ relation }}
) as items
{% endset %}
{% set starts %}
(
    select side, {{ groups }}, cast(start as bigint) as amount_minor, cast(entered_on as date) as entered_on
    from (
        values
            {% for account in accounts %}
            ({% for name in by %}cast({{ account.group[name] | literal }} as varchar), {% endfor %}cast({{ account.currency | literal }} as varchar), '{{ account.start }}', {{ account.day | literal }}),
            {% endfor %}
            ({% for name in by %}{{ no_text }}, {% endfor %}{{ no_text }}, {{ no_text }}, {{ no_text }})
    ) as accounts ({{ groups }}, start, entered_on)
    cross join (values ('source'), ('target')) as sides (side)
    where start is not null
) as starts
{% endset %}
{% set balances = {'source_balance': on_side('source'), 'target_balance': on_side('target')} %}
{% set outstanding = {'source_only': on_side('source'), 'target_only': on_side('target')} %}

{% if last is none %}
{{ row('entered_on', "side || '_balance'", no_text, 'entered_on', 'amount_minor', no_text, balances) }} from {{ starts }}
union all
{{ row('entered_on', "side || '_only'", '"key"', '"day"', 'amount_minor', 'narrative', dict(balances, **outstanding)) }} from {{ entered }}
union all
{{ row('greatest(cleared_on, entered_on)', "side || '_cleared'", '"key"', '"day"', 'amount_minor', 'case when difference_minor <> 0 then reason end', {
    'source_only': '-' ~ on_side('source'), 'target_only': '-' ~ on_side('target'), 'differences': signed
}) }}
from {{ entered }}
where cleared_on is not null
{% else %}
{% set day = 'date ' ~ (last | literal) %}
{{ row(day, "side || '_balance'", no_text, day, 'amount_minor', no_text, balances) }}
from (
    select side, {{ groups }}, sum(cast(amount_minor as decimal(38, 0))) as amount_minor
    from (
        select side, {{ groups }}, amount_minor, entered_on from {{ starts }}
        union all
        select side, {{ groups }}, amount_minor, entered_on from {{ entered }}
    ) as amounts
    where entered_on <= {{ day }}
    group by side, {{ groups }}
) as balances
union all
{{ row(day, "side || '_only'", '"key"', '"day"', 'amount_minor', 'narrative', outstanding) }}
from {{ entered }}
where entered_on <= {{ day }} and (cleared_on is null or cleared_on > {{ day }})
union all
{{ row(day, "'differences'", 'match_id', 'cleared_on', 'difference_minor', 'reason', {'differences': 'difference_minor'}) }}
{# A match of one item clears an earlier difference, so neither is listed from then on. #}
from (
    select
        kept.*,
        row_number() over (partition by {{ groups }}, about, is_alone order by cleared_on, match_id) as place,
        least(sum(is_alone) over (partition by {{ groups }}, about), sum(1 - is_alone) over (partition by {{ groups }}, about)) as cleared
    from (
        select
            match_id, cleared_on, {{ groups }}, difference_minor, reason,
            case when count(*) = 1 then 1 else 0 end as is_alone,
            case when count(*) = 1 then -difference_minor else difference_minor end as about
        from {{ entered }}
        where difference_minor <> 0 and cleared_on <= {{ day }} and entered_on <= {{ day }}
        group by match_id, cleared_on, {{ groups }}, difference_minor, reason
    ) as kept
) as differences
where place > cleared
{% endif %}
