{% macro empty_deliveries(dataset) %}
    {%- set remedy = 'Run again once it is loaded' if dataset.from_table else 'If the feed has quiet days, set allow_empty' %}
    {%- set message = "'it holds no rows, though the replica has some. " ~ remedy ~ "'" %}
    select {{ crossfoot.finding(dataset, 'EMPTY_DATASET', "'all rows'", message, none, '0') }}
    from {{ crossfoot.arrivals(dataset) }}
    where
        row_count = 0
        and not emptiness_allowed
        and _delivery_number > (select min(versions._delivery_number) from {{ dataset.versions }} as versions)
{% endmacro %}

{% macro broken_limit(dataset) %}
    {%- set band = dataset.row_count_band or {'min': none, 'max': none, 'max_change_percent': none} -%}
    {%- set limits = [] -%}
    {%- if band.min is not none -%}
        {%- do limits.append(('row_count < ' ~ band.min, "'at least " ~ band.min ~ "'")) -%}
    {%- endif -%}
    {%- if band.max is not none -%}
        {%- do limits.append(('row_count > ' ~ band.max, "'at most " ~ band.max ~ "'")) -%}
    {%- endif -%}
    {%- if band.max_change_percent is not none -%}
        {%- do limits.append((
            'abs(row_count - previous_rows) * 100 > previous_rows * ' ~ band.max_change_percent,
            "'within " ~ band.max_change_percent ~ "% of the previous ' || cast(previous_rows as varchar)",
        )) -%}
    {%- endif -%}
    case {% for condition, wording in limits %} when {{ condition }} then {{ wording }} {% endfor %} when false then '' end
{%- endmacro %}

{% macro rows_out_of_band(dataset) %}
    {%- set message = "'it holds ' || cast(row_count as varchar) || ' rows, and the agreed band is ' || broken" %}
    select {{ crossfoot.finding(dataset, 'ROW_COUNT_OUT_OF_BAND', "'all rows'", message, 'broken', 'row_count') }}
    from (
        select
            arrivals.*,
            {{ crossfoot.broken_limit(dataset) }} as broken
        from {{ crossfoot.arrivals(dataset) }}
    ) as banded
    {#- No rows at all is the emptiness check's to judge, unless the band is all there is. #}
    where
        broken is not null
        and not band_allowed
        and (
            row_count > 0
            or (previous_rows is null and {{ not dataset.allow_empty }})
            {#- An empty snapshot is no quiet day: it deletes every record. #}
            or (previous_rows is not null and {{ dataset.allow_empty and dataset.mode == 'snapshot' }})
        )
{% endmacro %}

{% macro mass_deletions(dataset) %}
    {%- set message -%}
        'this snapshot would delete ' || cast(deleted as varchar) || ' of ' || cast(held as varchar)
        {%- if dataset.from_table %}
            || ' records, which is over a tenth, so the table may be half reloaded. The next run looks again. If they have gone, `crossfoot allow` it'
        {%- else %}
            || ' records, which is over a tenth, and nothing vouches for the whole of it: neither a control of all its'
            || ' files, nor a row_count_band that would keep half of the records. If they have gone, `crossfoot allow` it'
        {%- endif %}
    {%- endset -%}
    {%- set band = dataset.row_count_band or {} %}
    select {{ crossfoot.finding(dataset, 'ROW_COUNT_OUT_OF_BAND', "'all rows'", message, 'held', 'row_count') }}
    from (
        select arrivals.*, changes.deleted, arrivals.row_count - changes.added + changes.deleted as held
        from {{ crossfoot.arrivals(dataset) }}
        inner join (
            select
                _delivery_number,
                count(case when _change = 'deleted' then 1 end) as deleted,
                count(case when _change in ('new', 'returned') then 1 end) as added
            from {{ crossfoot.landing(dataset.table ~ '_pending') }}
            group by _delivery_number
        ) as changes on arrivals._delivery_number = changes._delivery_number
    ) as snapshots
    where
        deleted * 10 > held
        and not band_allowed
        and (row_count > 0 or {{ dataset.allow_empty }})
        and {{ crossfoot.broken_limit(dataset) }} is null
        {%- if band.get('min') %}
            and {{ band.min }} * 2 < held
        {%- endif %}
        {%- if band.get('max_change_percent') is not none %}
            and {{ band.max_change_percent }} > 50
        {%- endif %}
        {{ crossfoot.is_not_vouched_for(dataset) }}
{% endmacro %}

{# A control line of zeros may withdraw a whole group, or only say that there is no news of it. A person must tell. #}
{% macro emptied_groups(dataset) %}
    {%- set groups = ['_delivery_number'] + crossfoot.quoted_names(dataset.replaces_by) -%}
    {%- set group = crossfoot.group_text(dataset.replaces_by) -%}
    {%- set message -%}
        'its control lists ' || {{ group }} || ' with no rows, which would withdraw ' || cast(count(*) as varchar)
        || ' records. If that is meant, allow it. If such a line means no news, leave it out with `where` on the control'
    {%- endset %}
    select {{ crossfoot.finding(dataset, 'EMPTY_DATASET', group, message, 'count(*)', '0') }}
    from {{ crossfoot.landing(dataset.table ~ '_pending') }} as pending
    where
        _change = 'deleted'
        and {{ crossfoot.is_not_allowed(dataset, 'emptiness') }}
        and not exists (
            select 1 from {{ crossfoot.landing(dataset.table) }} as landed
            where {{ crossfoot.same_key(groups, 'landed', 'pending') }}
        )
    group by {{ groups | join(', ') }}
{% endmacro %}

{% macro is_not_vouched_for(dataset) %}
    {%- for control in dataset.controls if control.speaks_for_all_of %}
        {#- A control with no line is what a failed export leaves. #}
        and _delivery_number not in (
            select _delivery_number from {{ crossfoot.landing(control.table) }}
            where _delivery_number in ({{ control.speaks_for_all_of | join(', ') }})
        )
    {%- endfor %}
{% endmacro %}

{# Records come and go anywhere in a list. One that is cut short loses just its last, by whichever text it is sorted. #}
{% macro lost_tails(dataset) %}
    {%- set texts = dataset.columns | selectattr('data_type', 'eq', 'varchar') | map(attribute='name') | list -%}
    {%- set orders = crossfoot.quoted_names(([dataset.key_column] + texts[:3]) | unique | list) -%}
    {%- set message -%}
        'this snapshot would delete its last ' || cast(count(*) as varchar)
        || ' records, so it may be cut short. Get it again or, if they have gone, `crossfoot allow` it'
    {%- endset %}
    select {{ crossfoot.finding(dataset, 'ROW_COUNT_OUT_OF_BAND', "'last rows'", message) }}
    from {{ crossfoot.landing(dataset.table ~ '_pending') }} as pending
    inner join (
        select _delivery_number as _number{% for name in orders %}, max({{ name }}) as _last_{{ loop.index }}{% endfor %}
        from {{ crossfoot.landing(dataset.table) }}
        group by 1
    ) as sent on pending._delivery_number = sent._number
    where
        _deleted
        and {{ crossfoot.is_not_allowed(dataset, 'band') }}
        and _delivery_number not in (select _delivery_number from ({{ crossfoot.mass_deletions(dataset) }}) as worse)
        {{ crossfoot.is_not_vouched_for(dataset) }}
    group by _delivery_number
    having {% for name in orders %}count(case when {{ name }} > _last_{{ loop.index }} then 1 end) > 2{{ ' or ' if not loop.last }}{% endfor %}
{% endmacro %}
