{#-
The versions that the pending deliveries add, as if each had been committed before the next was read.
It judges nothing: `_prior_version` and `_differs` are there for the gate.
-#}
{% set key = dataset.key_column | identifier %}
{% set record = dataset.record_columns | map('identifier') | join(', ') %}
{% set content = dataset.columns | map(attribute='name') | reject('in', dataset.key) | list %}
{% set groups = dataset.replaces_by | map('identifier') | list %}
{% set deletes = dataset.mode == 'snapshot' or groups %}
{% set window = 'over (partition by ' ~ key ~ ' order by _delivery_number, _line)' %}
{% set so_far = window[:-1] ~ ' rows unbounded preceding)' %}
with landed as (
    select * from {{ landed }}
    where {{ dataset.required | map('identifier') | join(' is not null and ') }} is not null
),

stored as (
    select versions.*
    from ({{ committed }}) as versions
    left join (
        select {{ key }}, max(_revision) as _revision
        from ({{ committed }}) as versions
        where _revision > 1
        group by {{ key }}
    ) as revised on versions.{{ key }} = revised.{{ key }}
    where versions._revision = coalesce(revised._revision, 1)
    {% if not deletes %}
        and versions.{{ key }} in (select {{ key }} from landed)
    {% endif %}
),

{% if deletes %}
live as (
    select {{ record }}, {{ checkpoint }} as _since from stored where not _deleted
    {% if last > checkpoint + 1 %}
    union all
    select {{ record }}, _delivery_number from landed where _delivery_number < {{ last }}
    {% endif %}
),

{# Each live record, with the next delivery that is the whole truth about it. #}
answerable as (
    {% if groups %}
    select live.*, truths._delivery_number
    from live
    inner join (
        select
            {{ groups | join(', ') }},
            _delivery_number,
            lag(_delivery_number, 1, 0) over (partition by {{ groups | join(', ') }} order by _delivery_number) as _after
        from (
            select distinct {{ groups | join(', ') }}, _delivery_number from landed
            {% for control in listings %}
            union
            select {{ groups | join(', ') }}, _delivery_number from {{ control }}
            {% endfor %}
            {% if spans_days %}
            {% set day = dataset.dated_by | identifier %}
            {% set others = groups | reject('eq', day) | list %}
            union
            select {{ groups | join(', ') }}, _delivery_number
            from (
                select {% for name in others %}{{ name }}, {% endfor %}_delivery_number, min({{ day }}) as _first, max({{ day }}) as _last
                from landed
                group by {% for name in others %}{{ name }}, {% endfor %}_delivery_number, _file
                {% if named_ranges %}
                union
                select {% for name in others %}{{ name }}, {% endfor %}_delivery_number, _first, _last
                from landed
                inner join (values
                    {% for number, file, first_day, last_day in named_ranges %}
                    ({{ number }}, {{ file | literal }}, date '{{ first_day }}', date '{{ last_day }}'){{ ',' if not loop.last }}
                    {% endfor %}
                ) as named (_number, _path, _first, _last) on _delivery_number = _number and _file = _path
                {% endif %}
            ) as files
            inner join (select distinct {{ day }} from live) as days on {{ day }} between _first and _last
            {% endif %}
        ) as held
    ) as truths
        on {% for name in groups %}live.{{ name }} = truths.{{ name }} and {% endfor %}
        live._since >= truths._after and live._since < truths._delivery_number
    {% else %}
    select live.*, _since + 1 as _delivery_number from live
    {% endif %}
),
{% endif %}

moves as (
    select {{ record }}, false as _deleted, _delivery_number, _file, _line
    from landed
    {# Most of a daily snapshot is as it was, and this join is far cheaper than the sort below. #}
    where not exists (
        select 1 from stored
        where
            stored.{{ key }} = landed.{{ key }}
            and landed._delivery_number = {{ checkpoint + 1 }}
            and not stored._deleted
            {% for name in content | map('identifier') %}
            and stored.{{ name }} is not distinct from landed.{{ name }}
            {% endfor %}
    )
    {% if deletes %}
    union all
    select {{ record }}, true, _delivery_number, null, null
    from answerable
    where not exists (
        select 1 from landed
        where
            landed.{{ key }} = answerable.{{ key }}
            {% if groups %}
            and landed._delivery_number > answerable._since and landed._delivery_number <= answerable._delivery_number
            {% else %}
            and landed._delivery_number = answerable._delivery_number
            {% endif %}
    )
    {% endif %}
),

timeline as (
    select moves.*, cast(null as bigint) as _stored_version, 0 as _stored_revision from moves
    union all
    select {{ record }}, _deleted, _delivery_number, null, null, _version, _revision
    from stored
    where {{ key }} in (select {{ key }} from moves)
),

neighbours as (
    select
        timeline.*,
        {% for name in content %}
        lag({{ name | identifier }}) {{ window }} as _was_{{ loop.index }},
        {% endfor %}
        lag(_deleted) {{ window }} as _was_deleted
    from timeline
),

kept as (
    select neighbours.*, lag(_delivery_number) {{ window }} as _was_stored_by
    from neighbours
    where
        _was_deleted is distinct from _deleted
        {% for name in content %}
        or {{ name | identifier }} is distinct from _was_{{ loop.index }}
        {% endfor %}
),

described as (
    select
        kept.*,
        nullif(concat_ws(
            '; '
            {% for name in content %},
            case
                when _was_deleted is null then null
                {% if since[name] > 1 %}
                {# Filling in a column that was not yet declared is no change. A deletion only copies an older row. #}
                when _was_{{ loop.index }} is null and (_was_stored_by < {{ since[name] }} or _was_deleted) then null
                {% endif %}
                {% if dataset.may_name_people and dataset.record_columns[name] == 'varchar' %}
                {% set both = 'concat(' ~ name | identifier ~ ', _was_' ~ loop.index ~ ')' %}
                when {{ name | identifier }} is distinct from _was_{{ loop.index }} and ({{ both }} like '% %' or {{ both }} like '%@%')
                    then '{{ name }} has changed'
                {% endif %}
                when {{ name | identifier }} is distinct from _was_{{ loop.index }}
                {# A memo beside a personal column may repeat it. #}
                {% if name in dataset.personal or (dataset.personal and dataset.record_columns[name] == 'varchar') %}
                    then '{{ name }} has changed'
                {% else %}
                    then '{{ name }} was ' || coalesce({{ text('_was_' ~ loop.index, dataset.record_columns[name]) }}, 'empty')
                    || ', is now ' || coalesce({{ text(name | identifier, dataset.record_columns[name]) }}, 'empty')
                    {% set column = dataset.columns | selectattr('name', 'eq', name) | first %}
                    {% if column.currency %}
                    || ' ({{ column.currency }} minor units)'
                    {% elif column.currency_column %}
                    {% set code = column.currency_column | identifier %}
                    {% set was = code if column.currency_column in dataset.key else '_was_' ~ (content.index(column.currency_column) + 1) %}
                    || case when {{ code }} = {{ was }} then ' (' || {{ code }} || ' minor units)' else '' end
                    {% endif %}
                {% endif %}
            end
            {%- else %}, cast(null as varchar)
            {% endfor %}
        ), '') as _differs
    from kept
),

classified as (
    select
        described.*,
        case
            when _was_deleted is null then 'new'
            when _deleted then 'deleted'
            when _was_deleted then 'returned'
            when _differs is null then 'filled'
            else 'changed'
        end as _change
    from described
),

numbered as (
    select
        classified.*,
        {% if dataset.version %}
        cast({{ dataset.version | identifier }} as bigint) as _version,
        cast(_was_{{ content.index(dataset.version) + 1 }} as bigint) as _prior_version,
        {% else %}
        cast(sum(coalesce(_stored_version, case when _change = 'filled' then 0 else 1 end)) {{ so_far }} as bigint) as _version,
        cast(null as bigint) as _prior_version,
        {% endif %}
        cast(sum(greatest(_stored_revision, 1)) {{ so_far }} as integer) as _revision
    from classified
)

select
    {% for name in dataset.record_columns | map('identifier') %}
    numbered.{{ name }},
    {% endfor %}
    _version, _revision, _deleted, deliveries.delivery as _delivery, _delivery_number, deliveries.as_of as _as_of,
    _change, _prior_version, _differs, _file, _line
from numbered
inner join {{ deliveries }} as deliveries
    on deliveries.feed = {{ dataset.feed | literal }} and numbered._delivery_number = deliveries.number
where _stored_revision = 0
