{% macro delivered_by(dataset, as_of, as_of_delivery) %}
    {%- if not as_of and not as_of_delivery -%}
        {{- return('true') -}}
    {%- endif -%}
    {%- if as_of and as_of_delivery -%}
        {%- do exceptions.raise_compiler_error("current_version: give `as_of` or `as_of_delivery`, not both") -%}
    {%- endif -%}
    {%- if as_of and not modules.re.fullmatch('\\d{4}-\\d\\d-\\d\\d', as_of | string) -%}
        {%- do exceptions.raise_compiler_error("current_version: `as_of` takes a date such as '2026-09-14', not " ~ as_of) -%}
    {%- endif -%}

    {%- set lookup -%}
        select coalesce(max(number), 0), coalesce(max(place), -1)
        from {{ crossfoot.deliveries() }}
        where
            feed = {{ crossfoot.quoted_text(dataset.source_name) }}
            {%- if as_of %}
                and as_of_day <= cast({{ crossfoot.quoted_text(as_of) }} as date)
            {%- else %}
                and delivery = {{ crossfoot.quoted_text(as_of_delivery) }}
            {%- endif %}
    {%- endset -%}
    {%- set number, place = run_query(lookup).rows[0] | map('int') -%}
    {%- if as_of_delivery and number == 0 -%}
        {%- do exceptions.raise_compiler_error(
            "current_version: feed " ~ dataset.source_name ~ " has no delivery named " ~ as_of_delivery
        ) -%}
    {%- endif -%}
    {#- Format 1 applied a late delivery last, so the state just after it was never stored. -#}
    {%- set newer -%}
        select min(delivery)
        from {{ crossfoot.deliveries() }}
        where
            feed = {{ crossfoot.quoted_text(dataset.source_name) }}
            and number <= {{ number }}
            and (place > {{ place }}{% if as_of %} or (is_dated and as_of_day > cast({{ crossfoot.quoted_text(as_of) }} as date)){% endif %})
    {%- endset -%}
    {%- for name in run_query(newer).rows[0] if name is not none -%}
        {%- do exceptions.raise_compiler_error(
            "current_version: feed " ~ dataset.source_name ~ " applied delivery " ~ name ~ " before an older one, so it has no "
            ~ "state as of " ~ (as_of or as_of_delivery) ~ ". `crossfoot reread " ~ dataset.source_name ~ "` reads it again in order"
        ) -%}
    {%- endfor -%}
    {#- The day of import stands for a delivery's own only once the feed is being imported day by day. -#}
    {%- set undated -%}
        select min(case when number = {{ number + 1 }} and not has_day then delivery end)
        from {{ crossfoot.deliveries() }}
        where feed = {{ crossfoot.quoted_text(dataset.source_name) }}
        having min(imported_on) > cast({{ crossfoot.quoted_text(as_of) }} as date)
    {%- endset -%}
    {%- for row in (run_query(undated).rows if as_of else []) if row[0] is not none -%}
        {%- do exceptions.raise_compiler_error(
            "current_version: nothing tells whether delivery " ~ row[0] ~ " of feed " ~ dataset.source_name ~ " was made by "
            ~ as_of ~ ". Give its manifest a `created` or its folder a date, or use `as_of_delivery`"
        ) -%}
    {%- endfor -%}
    {{- return('_delivery_number <= ' ~ number) -}}
{% endmacro %}
