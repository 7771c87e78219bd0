{% macro settlement_candidates(terms, within_days) %}
select
    {%- for role, rows in [('source', 'batches'), ('target', 'credits')] %}
    {%- for name in crossfoot.settlement_ids(role, terms) %}
    {{ rows }}.{{ name }},
    {%- endfor %}
    {%- for name in ['_item', '_amount', '_currency', '_reference', '_day', '_date', '_owner_by', '_problem', '_link', '_is_referenced'] %}
    {{ rows }}.{{ name }} as _{{ role }}{{ name }},
    {%- endfor %}
    row_number() over (partition by {{ rows }}._item order by batches._item, credits._item) = 1 as _is_first_of_{{ role }},
    {%- endfor %}
    batches._item is not null and credits._item is not null
    and (count(*) over (partition by batches._item) > 1 or count(*) over (partition by credits._item) > 1) as _is_contested
from (select * from items where _role = 'source') as batches
full join (select * from items where _role = 'target') as credits
    on batches._link = credits._link and batches._problem is null and credits._problem is null
    and (
        batches._is_referenced
        or (
            credits._day between batches._day and batches._day + interval '{{ within_days }}' day
            {#- Two references that differ are evidence against a match, however alike the amounts. #}
            and (batches._reference is null or credits._reference is null)
        )
    )
{% endmacro %}


{% macro settlement_findings(terms, progress, within_days, carry_days, ahead_days, tolerance) %}
select
    *,
    case
        when coalesce(_source_problem, _target_problem) is not null then coalesce(_source_problem, _target_problem)
        when _is_contested then 'ambiguous'
        when _target_item is null and _source_amount = 0 then 'rounding'
        when _target_item is null
            and {{ crossfoot.is_carried('_source_date', progress.source, progress.target, carry_days, ahead_days, within_days) }}
            then 'not_due'
        when _target_item is null then 'missing'
        when _source_item is null
            and {{ crossfoot.is_carried('_target_date', progress.target, progress.source, carry_days, ahead_days) }}
            then 'not_due'
        when _source_item is null then 'extra'
        when _source_currency is distinct from _target_currency then 'changed'
        when not coalesce(abs(_target_amount - _source_amount) <= {{ tolerance or 0 }}, false) then 'changed'
        {#- Money does not come long before its batch. A reference that was used again must not hide an unpaid one. #}
        when _target_day < _source_day - interval '{{ within_days }}' day then 'changed'
        when _target_amount <> _source_amount then 'rounding'
        when _source_day is distinct from _target_day or _source_date is distinct from _target_date then 'moved'
        else 'agrees'
    end as _kind,
    _source_item is not null and _shown <> 'target' as _has_source,
    _target_item is not null and _shown <> 'source' as _has_target
from candidates
{#- A contested batch or credit is returned alone and once, however many candidates it has. #}
cross join (values ('both'), ('source'), ('target')) as shown (_shown)
where
    case _shown
        when 'both' then not _is_contested
        when 'source' then _is_contested and _is_first_of_source
        else _is_contested and _is_first_of_target
    end
{% endmacro %}


{# Those that could not be paired for want of a way to choose: all of one reference, or of one amount with no long gap between them. #}
{% macro settlement_contests(within_days) %}
{%- set in_order = 'over (partition by _rivalry order by _own_day)' -%}
select
    gaps.*,
    _rivalry || coalesce(' ' || cast(max(case when _follows_a_gap then _own_day end) {{ in_order }} as varchar), '') as _contest
from (
    select
        rivals.*,
        not coalesce(_source_is_referenced, _target_is_referenced)
        and _own_day > lag(_own_day) {{ in_order }} + interval '{{ within_days }}' day as _follows_a_gap
    from (
        select
            findings.*,
            case when _kind in ('ambiguous', 'duplicate', 'missing') then coalesce(_source_link, _target_link) end as _rivalry,
            case when _has_source then _source_day else _target_day end as _own_day
        from findings
        where _kind <> 'agrees'
    ) as rivals
) as gaps
{% endmacro %}


{# A digest of each record of a finding, by which it is known in the next one that it is part of. #}
{% macro settlement_records(terms) %}
    {% set digests = [] %}
    {% for role in ['source', 'target'] %}
        {% set parts = ["'batch'", '_source_currency'] if role == 'source' else ["'credit'"] %}
        {% for name in crossfoot.settlement_ids(role, terms) %}
            {% do parts.append(crossfoot.as_text(name)) %}
        {% endfor %}
        {% set digest = crossfoot.md5_of("concat_ws('|', " ~ parts | join(', ') ~ ')') %}
        {% do digests.append('case when _has_' ~ role ~ ' then substr(' ~ digest ~ ', 1, 12) end') %}
    {% endfor %}
    {{ return("concat_ws(' ', " ~ digests | join(', ') ~ ')') }}
{% endmacro %}


{% macro settlement_outputs(terms) %}
    {% set outputs = {} %}
    {% set key_names = terms.identity.target | map(attribute='name') | list %}
    {% for role in ['source', 'target'] %}
        {% for part in terms.identity[role] %}
            {% set name = 'batch_' ~ part.name if role == 'source' and part.name in key_names else part.name %}
            {% do outputs.update({
                crossfoot.subject_name(name): 'case when _has_' ~ role ~ ' then _' ~ role ~ '_id_' ~ loop.index ~ ' end'
            }) %}
        {% endfor %}
    {% endfor %}
    {% for role in ['source', 'target'] %}
        {% set amount = 'case when _has_' ~ role ~ ' then cast(_' ~ role ~ '_amount as varchar) end' %}
        {% do outputs.update({role ~ '_value': amount}) %}
    {% endfor %}
    {% set columns = crossfoot.bridge_columns(outputs | list, terms.owners) + ['_counted', '_contest'] %}

    {% set delta -%}
        (case
            when _has_source and _source_currency is distinct from _target_currency then 0
            when _has_target then _target_amount
            else 0
        end - case when _has_source then _source_amount else 0 end)
    {%- endset %}
    {% do outputs.update({
        'delta_count': 'cast(case when _has_target then 1 else 0 end - case when _has_source then 1 else 0 end as bigint)',
        'delta_minor': crossfoot.whole_number(delta),
        'currency': 'cast(case when _has_source then _source_currency else _target_currency end as varchar)',
        'event_date': 'case when _has_source then _source_date else _target_date end',
        '_target_date': 'case when _has_target then _target_date end',
        '_detail': crossfoot.settlement_detail(),
        '_owner_by': 'coalesce(case when _has_target then _target_owner_by end, case when _has_source then _source_owner_by end)',
        '_counted': crossfoot.settlement_records(terms),
        '_contest': 'substr(' ~ crossfoot.md5_of('_contest') ~ ', 1, 12)',
        '_kind': '_kind',
        '_failed': "_kind not in ('not_due', 'rounding', 'moved')",
    }) %}
    {% for role in ['source', 'target'] %}
        {% do outputs.update(crossfoot.record_leg(role, '_has_' ~ role)) %}
    {% endfor %}
    {{ return({'columns': columns, 'findings': outputs}) }}
{% endmacro %}


{% macro settlement_detail() %}
case
    when _kind = 'key_missing' then 'Part of the key is empty'
    when _kind = 'duplicate' then 'The target holds this credit more than once'
    when _source_problem = 'ambiguous' then 'The lines of this batch give different references'
    when _kind = 'ambiguous' then 'More than one match is possible, so none is made'
    when _has_source and _source_amount is null then 'A line of this batch has an empty amount, or a deduction in another currency'
    when _kind = 'rounding' and not _has_target then 'The batch nets to nothing, so it needs no credit'
    when _kind = 'missing' then 'No credit settles this batch'
    when _kind = 'extra' then 'No batch explains this credit'
    when _kind = 'not_due' and _has_source then 'The credit for this batch is not due yet'
    when _kind = 'not_due' then 'The source has not delivered this day yet'
    when _kind = 'moved' then 'Credited on another day than the batch'
    when _source_currency is distinct from _target_currency then 'The credit is in another currency than the batch'
    when _kind = 'changed' and _source_amount = _target_amount then 'The credit with this reference is older than the batch'
    else 'The credit is not the net amount of the batch'
end
{% endmacro %}
