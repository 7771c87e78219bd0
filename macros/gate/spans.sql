{# Each live version that bears on the pending deliveries, and the span of deliveries over which it is current. #}
{% macro spans(dataset) -%}
    (
        select
            versions.*,
            greatest(versions._delivery_number, {{ dataset.checkpoint }}) as _from,
            successors._delivery_number as _until,
            coalesce(successors._deleted, false) as _ends_deleted
        from {{ dataset.versions }} as versions
        left join (select * from {{ dataset.versions }} where _revision > 1) as successors
            on versions._key = successors._key and versions._revision + 1 = successors._revision
        where not versions._deleted and (successors._delivery_number is null or successors._delivery_number > {{ dataset.checkpoint }})
    )
{%- endmacro %}

{% macro is_current_after(spans, number) -%}
    ({{ spans }}._from <= {{ number }} and ({{ spans }}._until is null or {{ spans }}._until > {{ number }}))
{%- endmacro %}

{# One comparison with `_from`: given both `<` and `<=` on a column, Trino's dynamic filters can fail the query. #}
{% macro was_stored_and_stays(spans, number) -%}
    ({{ spans }}._from < {{ number }} and ({{ spans }}._until is null or {{ spans }}._until > {{ number }}))
{%- endmacro %}

{% macro declared_column(dataset, name) %}
    {{- return(dataset.columns | selectattr('name', 'eq', name) | first) -}}
{% endmacro %}

{% macro declared_currency(column) -%}
    cast({{ crossfoot.quoted_text(column.currency) if column.currency else crossfoot.quoted_name(column.currency_column) if column.currency_column else 'null' }} as varchar)
{%- endmacro %}

{% macro day_of_line(dataset) -%}
    {%- if not dataset.dated_by -%}
        cast(null as date)
    {%- elif crossfoot.declared_column(dataset, dataset.dated_by).data_type == 'timestamptz' -%}
        cast({{ crossfoot.in_zone(crossfoot.quoted_name(dataset.dated_by), crossfoot.quoted_text(dataset.timezone)) }} as date)
    {%- else -%}
        cast({{ crossfoot.quoted_name(dataset.dated_by) }} as date)
    {%- endif -%}
{%- endmacro %}
