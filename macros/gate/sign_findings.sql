{% macro wrong_signs(dataset) %}
    {%- set signs = dataset.signs -%}
    {%- set message -%}
        {{ crossfoot.place() }} || ' has ' || {{ crossfoot.group_text([signs.kind, signs.amount]) }}
        || ', a kind or a sign that the declared `signs` do not allow'
    {%- endset %}
    select {{ crossfoot.finding(dataset, 'VALUE_INVALID', crossfoot.place(), message, none, adapter.quote(signs.amount)) }}
    from {{ crossfoot.landing(dataset.table) }}
    where {{ crossfoot.wrong_sign(signs) }}
{% endmacro %}

{% macro uncancelled_sums(dataset, name) %}
    {%- set column = crossfoot.declared_column(dataset, name) -%}
    {%- set message -%}
        'the lines of ' || {{ crossfoot.quoted_text(name) }} || ' add ' || cast(_total as varchar) || coalesce(' (' || _currency || ' minor units)', '')
        || ', and should cancel, so the file may be cut short. Get it again or, if it need not, remove `sums_to_zero`'
    {%- endset %}
    select {{ crossfoot.finding(dataset, 'CONTROL_MISMATCH', crossfoot.quoted_text(name) ~ " || coalesce(' in ' || _currency, '')", message, '0', '_total') }}
    from (
        select _delivery_number, _currency, {{ crossfoot.exact_sum('_amount') }} as _total
        from (
            select _delivery_number, {{ crossfoot.declared_currency(column) }} as _currency, {{ crossfoot.quoted_name(name) }} as _amount
            from {{ crossfoot.landing(dataset.table) }}
        ) as amounts
        group by _delivery_number, _currency
    ) as totals
    where _total <> 0
{% endmacro %}
