{% macro unequal_pairs(comparison, first_day) %}
{%- set source_dates = crossfoot.dates_of('theirs._event', comparison.event_time) -%}
{%- set target_dates = crossfoot.dates_of('ours._event', comparison.event_time) -%}
select
    {%- for name in comparison.key_aliases + ['_copy'] %}
    coalesce(theirs.{{ name }}, ours.{{ name }}) as {{ name }},
    {%- endfor %}
    {%- for role, rows, dates in [('source', 'theirs', source_dates), ('target', 'ours', target_dates)] %}
    {%- for field in comparison.fields %}
    {{ rows }}.{{ field.alias }} as _{{ role }}{{ field.alias }},
    {%- endfor %}
    {{ rows }}._copies as _{{ role }}_copies,
    {{ rows }}._event as _{{ role }}_event,
    {{ dates.calendar }} as _{{ role }}_day,
    {{ dates.business }} as _{{ role }}_date,
    {#- Reading a constant after the join keeps it out of the join's memory. #}
    {{ rows ~ '._currency' if comparison.currency.varies else comparison.currency[role] }} as _{{ role }}_currency,
    {{ crossfoot.widened(rows ~ '.' ~ comparison.amount if comparison.amount else 'cast(null as bigint)') }}
        as _{{ role }}_amount,
    {%- endfor %}
    {{ 'coalesce(ours._owner_by, theirs._owner_by)' if comparison.owners else 'cast(null as varchar)' }} as _owner_by
from source_copies as theirs
{#- The nth copy of a key meets only the other side's nth copy, so duplicates cannot fan out. #}
full join target_copies as ours on {{ crossfoot.same_key(comparison.key_aliases + ['_copy'], 'theirs', 'ours') }}
where
    theirs._copies is distinct from 1
    or ours._copies is distinct from 1
    {%- for field in comparison.fields %}
    or theirs.{{ field.alias }} is distinct from ours.{{ field.alias }}
    {%- endfor %}
    {%- if comparison.amount %}
    or ours.{{ comparison.amount }} is null
    {%- endif %}
    {%- if comparison.currency.varies %}
    or theirs._currency is distinct from ours._currency
    {%- endif %}
    {%- if comparison.event_time %}
    or {{ source_dates.calendar }} is distinct from {{ target_dates.calendar }}
    {%- endif %}
    {%- if source_dates.business != source_dates.calendar %}
    or {{ source_dates.business }} is distinct from {{ target_dates.business }}
    {%- endif %}
    {%- if first_day %}
    or {{ source_dates.business }} < {{ first_day }}
    {%- endif %}
{% endmacro %}


{% macro pairs_by_record(comparison) %}
{%- set record = 'partition by ' ~ comparison.key_aliases | join(', ') -%}
select
    *,
    row_number() over ({{ record }} order by _copy, coalesce(_source_copies, 0) desc) = 1 as _is_first,
    {%- for role in ['source', 'target'] %}
    count(_{{ role }}_copies) over ({{ record }}) as _in_{{ role }},
    sum(case when _{{ role }}_copies is null then 0 else _{{ role }}_amount end) over ({{ record }}) as _{{ role }}_sum,
    {%- endfor %}
    count(_source_amount) over ({{ record }}) + count(_target_amount) over ({{ record }}) as _amounts,
    bool_and(_source_copies is null or _target_copies is null or _source_currency is not distinct from _target_currency)
        over ({{ record }})
    and min(coalesce(_source_currency, _target_currency, '')) over ({{ record }})
        = max(coalesce(_source_currency, _target_currency, '')) over ({{ record }}) as _has_one_currency
from pairs
{% endmacro %}


{% macro record_kind(comparison, progress, carry_days, ahead_days) %}
case
    when {{ comparison.key_aliases | join(' is null or ') }} is null then 'key_missing'
    when _in_source > 1 or _in_target > 1 then 'duplicate'
    {%- for holder, lacking, kind in [('source', 'target', 'missing'), ('target', 'source', 'extra')] %}
    {%- if comparison.event_time %}
    when _in_{{ lacking }} = 0
        and {{ crossfoot.is_carried('_' ~ holder ~ '_date', progress[holder], progress[lacking], carry_days, ahead_days) }}
        then case when _{{ holder }}_date > _{{ holder }}_day then 'late' else 'not_due' end
    {%- endif %}
    when _in_{{ lacking }} = 0 then '{{ kind }}'
    {%- endfor %}
    when not _has_one_currency then 'changed'
    {%- if comparison.amount %}
    when _amounts < 2 then 'changed'
    {%- endif %}
    {%- for field in comparison.fields %}
    when _source{{ field.alias }} is distinct from _target{{ field.alias }}
        {%- if field.tolerance %}
        and not coalesce(
            abs({{ crossfoot.widened('_target' ~ field.alias) }} - _source{{ field.alias }}) <= {{ field.tolerance }},
            false
        )
        {%- endif %}
        then 'changed'
    {%- endfor %}
    {%- for field in comparison.fields if field.tolerance %}
    when _source{{ field.alias }} <> _target{{ field.alias }} then 'rounding'
    {%- endfor %}
    when _source_day is distinct from _target_day or _source_date is distinct from _target_date then 'moved'
    else 'agrees'
end
{% endmacro %}


{% macro record_detail(comparison) %}
case
    when _kind = 'key_missing' then 'Part of the key is empty'
    when _kind = 'duplicate'
        then 'Copies of this key: ' || cast(_in_source as varchar) || ' in the source, '
        || cast(_in_target as varchar) || ' in the target'
    {%- for kind, holder, lacking in [('missing', 'source', 'target'), ('extra', 'target', 'source')] %}
    when _kind = '{{ kind }}'
        then 'In the {{ holder }} and not in the {{ lacking }}{{ ', or left out of it by a filter of the rule' if comparison.is_filtered[lacking] }}'
    {%- endfor %}
    {%- if comparison.event_time %}
    when _kind = 'late'
        then 'Happened at ' || substr(cast(coalesce(
            {{ crossfoot.wall_clock('_source_event') }}, {{ crossfoot.wall_clock('_target_event') }}
        ) as varchar), 1, 16) || ', after the cut-off'
    {%- endif %}
    when _kind = 'not_due'
        then 'The ' || case when _in_source = 0 then 'source' else 'target' end || ' has not delivered this day yet'
    when _kind = 'moved' then 'The two sides date it on different days'
    {%- if comparison.amount %}
    when _kind = 'changed' and _amounts < 2 then 'The amount is empty'
    {%- endif %}
    when _kind in ('changed', 'rounding')
        then 'Differs in ' || substr(
            case when _has_one_currency then '' else ', currency' end
            {%- for field in comparison.fields if field.name != 'currency' or not comparison.currency.varies %}
            || case
                when _source{{ field.alias }} is distinct from _target{{ field.alias }}
                    then {{ crossfoot.quoted_text(', ' ~ field.name) }}
                else ''
            end
            {%- endfor %},
            3
        )
end
{% endmacro %}


{% macro record_outputs(comparison, first_day) %}
    {% set outputs = {} %}
    {% for part in comparison.key %}
        {% do outputs.update({crossfoot.subject_name(part.name): part.alias}) %}
    {% endfor %}
    {% set currency = [{'name': 'currency', 'alias': '_currency'}] if comparison.currency.varies else [] %}
    {% for field in (comparison.fields + currency) | unique(attribute='name') %}
        {% for role in ['source', 'target'] %}
            {% do outputs.update({crossfoot.quoted_name(role ~ '__' ~ field.name): '_' ~ role ~ field.alias}) %}
        {% endfor %}
    {% endfor %}
    {% set columns = crossfoot.bridge_columns(outputs | list, comparison.owners) %}

    {#- A duplicate is one finding. Its further copies are returned only for their legs of the bridge.
        A record that is booked in another currency is missing, whole, from its own. -#}
    {% do outputs.update({
        'delta_count': 'case when _is_first then _in_target - _in_source end',
        'delta_minor': 'case when _is_first and _amounts = _in_source + _in_target and (_has_one_currency or _in_source = 1) then '
            ~ crossfoot.whole_number('(case when _has_one_currency then _target_sum else 0 end - _source_sum)') ~ ' end',
        'currency': 'cast(coalesce(_source_currency, _target_currency) as varchar)',
        'event_date': 'coalesce(_source_date, _target_date)',
        '_target_date': '_target_date',
        '_detail': crossfoot.record_detail(comparison),
        '_owner_by': '_owner_by',
        '_kind': '_kind',
        '_failed': "_is_first and _kind in ('key_missing', 'duplicate', 'missing', 'extra', 'changed')",
    }) %}
    {% for role in ['source', 'target'] %}
        {% set side = '_' ~ role %}
        {% set has_leg -%}
            {{ side }}_copies is not null and _kind <> 'agrees' and {{ crossfoot.is_bridged(side ~ '_day', first_day) }}
        {%- endset %}
        {% do outputs.update(crossfoot.record_leg(role, has_leg)) %}
    {% endfor %}
    {{ return({'columns': columns, 'findings': outputs}) }}
{% endmacro %}


{% macro is_bridged(day, first_day) %}
    {{ return('coalesce(' ~ day ~ ' >= ' ~ first_day ~ ', true)' if first_day else 'true') }}
{% endmacro %}
