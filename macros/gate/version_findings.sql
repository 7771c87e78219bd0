{% macro version_regressions(dataset) %}
    {%- set message -%}
        {{ crossfoot.place() }} || ' sends version ' || cast(_version as varchar) || ' of '
        || {{ crossfoot.group_text(dataset.key) }} || ', which is already at version ' || cast(_prior_version as varchar)
    {%- endset %}
    select {{ crossfoot.finding(dataset, 'VERSION_REGRESSION', crossfoot.group_text(dataset.identity), message, '_version', '_prior_version') }}
    from {{ crossfoot.landing(dataset.table ~ '_pending') }}
    where _version < _prior_version
{% endmacro %}

{% macro version_conflicts(dataset) %}
    {%- set message -%}
        {{ crossfoot.place() }} || ' sends version ' || cast(_version as varchar) || ' of '
        || {{ crossfoot.group_text(dataset.key) }} || ' again with other content: ' || _differs
    {%- endset %}
    select {{ crossfoot.finding(dataset, 'VERSION_CONFLICT', crossfoot.group_text(dataset.identity), message, '_differs') }}
    from {{ crossfoot.landing(dataset.table ~ '_pending') }}
    where _version = _prior_version and _differs is not null
{% endmacro %}

{% macro changed_records(dataset) %}
    {%- set message -%}
        case
            when _deleted then 'it would delete ' || {{ crossfoot.group_text(dataset.key) }}
            else {{ crossfoot.place() }} || ' sends ' || {{ crossfoot.group_text(dataset.key) }} || ' again with other content: ' || _differs
        end || '. The dataset is `immutable`. If these are two records, it needs another `key`; if the sender corrects records, set `immutable: false`'
        || '. If each file lists all that stands on its day, put `mode: snapshot` in its place'
    {%- endset %}
    select {{ crossfoot.finding(dataset, 'VERSION_CONFLICT', crossfoot.group_text(dataset.identity), message, '_differs') }}
    from {{ crossfoot.landing(dataset.table ~ '_pending') }}
    where _deleted or _differs is not null
{% endmacro %}

{# To pass over a voided invoice would leave its stored self standing. #}
{% macro stored_and_passed_over(dataset) %}
    {%- set message -%}
        {{ crossfoot.place() }} || ' is passed over, and {{ dataset.key[0] }} = ' || _key || ' is stored and would go on counting. '
        || 'Take such lines out of `pass_over`, add their status to `values`, remove any `immutable`, and filter on the status in a model'
    {%- endset %}
    select {{ crossfoot.finding(dataset, 'VERSION_CONFLICT', "'" ~ dataset.key[0] ~ " = ' || _key", message) }}
    from (
        select passed.*
        from {{ crossfoot.landing(dataset.table ~ '_out') }} as passed
        inner join {{ crossfoot.spans(dataset) }} as stored
            on passed._key = stored._key and {{ crossfoot.is_current_after('stored', 'passed._delivery_number') }}
        {#- A failed attempt may stand beside the payment that followed it. #}
        where not exists (
            select 1 from {{ crossfoot.landing(dataset.table) }} as landed
            where landed._delivery_number = passed._delivery_number and landed.{{ crossfoot.quoted_name(dataset.key_column) }} = passed._key
        )
    ) as passed
{% endmacro %}

{% macro older_changes(dataset) %}
    {%- set time = crossfoot.quoted_name(dataset.changed_at) -%}
    {%- set message -%}
        {{ crossfoot.place() }} || ' sends ' || {{ crossfoot.group_text(dataset.key) }} || ' as it was before its last change: ' || _differs
        || '. If it is an old extract, `crossfoot skip` it'
    {%- endset %}
    select {{ crossfoot.finding(dataset, 'VERSION_REGRESSION', crossfoot.group_text(dataset.identity), message, '_differs') }}
    from {{ crossfoot.landing(dataset.table ~ '_pending') }} as pending
    where
        _change = 'changed'
        and exists (
            select 1 from {{ dataset.versions }} as earlier
            where
                earlier._key = pending.{{ crossfoot.quoted_name(dataset.key_column) }}
                and earlier._revision = pending._revision - 1
                and earlier.{{ time }} > pending.{{ time }}
        )
{% endmacro %}
