{#
What a delivery says of its balances, as parts that each run from an opening to a closing: a file with a running
balance, or a control's pair of balances. Where the ledger has no closing to follow, the checkpoint gives parts too.
#}
{% macro stated_balances(dataset, proof) %}
    {%- set group = crossfoot.group_text(proof.grain) -%}
    {%- set amount = crossfoot.quoted_name(proof.amount) -%}
    {%- set currency = crossfoot.declared_currency(crossfoot.declared_column(dataset, proof.amount)) -%}
    {%- set shared = '_delivery_number, ' ~ group ~ ' as _group, ' ~ currency ~ ' as _currency' -%}
    {%- set sound = 'cast(null as varchar) as _problem' -%}
    {%- if proof.column %}
        {{ crossfoot.running_balances(dataset, proof, shared) }}
        {%- if proof.follows_checkpoint %}
            {%- set balance = crossfoot.quoted_name(proof.column) %}
            union all
            select {{ dataset.checkpoint }}, _group, _currency, _day, '', 0, _opening, _closing, {{ sound }}
            from (
                select
                    {{ shared }},
                    {{ crossfoot.day_of_line(dataset) }} as _day,
                    {{ balance }} - coalesce({{ amount }}, 0) as _opening,
                    {{ balance }} as _closing,
                    rank() over (
                        partition by {{ group }}
                        order by {{ crossfoot.day_of_line(dataset) }} desc nulls last
                    ) as _days_back
                from {{ crossfoot.spans(dataset) }} as spans
                where _from = {{ dataset.checkpoint }} and {{ balance }} is not null
            ) as stored
            where _days_back = 1
        {%- endif %}
    {%- else %}
        {%- for table in proof.tables %}
            {{ 'union all' if not loop.first }}
            {%- if dataset.controls[proof.control].is_compared %}
                select {{ shared }}, cast(null as date) as _day, _file, _line, _opening, _closing, {{ sound }}
                from {{ crossfoot.landing(table) }}
            {%- else %}
                {#- With only a closing balance, the opening is what the file's own lines lead back to. #}
                select
                    stated._delivery_number, stated._group, _currency, cast(null as date) as _day, stated._file, _line,
                    _closing - coalesce(_total, 0) as _opening, _closing, {{ sound }}
                from (select {{ shared }}, _file, _line, {{ amount }} as _closing from {{ crossfoot.landing(table) }}) as stated
                left join (
                    select _delivery_number, {{ group }} as _group, _file, {{ crossfoot.exact_sum(amount) }} as _total
                    from {{ crossfoot.landing(dataset.table) }}
                    where {{ crossfoot.covered(proof) }}
                    group by {{ (['_delivery_number', '_file'] + crossfoot.quoted_names(proof.grain)) | join(', ') }}
                ) as moved on {{ crossfoot.same_key(['_delivery_number', '_group', '_file'], 'stated', 'moved') }}
            {%- endif %}
        {%- endfor %}
    {%- endif %}
    {%- if dataset.replaces_by %}
        {#- A delivery that withdraws an account's lines must state that account's balance. #}
        union all
        select distinct {{ shared }}, cast(null as date), '', 0, cast(null as bigint), cast(null as bigint), {{ sound }}
        from {{ crossfoot.landing(dataset.table ~ '_pending') }}
        where _deleted and {{ crossfoot.covered(proof) }}
    {%- endif %}
{% endmacro %}

{#
A file's lines are added up in each order that banks write them in. In the right one, every stated balance less the
lines so far is the same opening balance. Two orders can both be right, as when a day has one payment in and out.
#}
{% macro running_balances(dataset, proof, shared) %}
    {%- set file = '_delivery_number, _group, _file' -%}
    {%- set orders = [
        {'rank': 1, 'by': '_day'},
        {'rank': 2, 'by': '_moment, _line'},
        {'rank': 2, 'by': '_moment, _line desc'},
        {'rank': 3, 'by': '_line'},
        {'rank': 3, 'by': '_line desc'},
    ] %}
    select _delivery_number, _group, _currency, _day, _file, 0 as _line, _opening, _opening + _total as _closing, _problem
    from (
        select distinct
            {{ file }}, _currency, _day, _total, _opening,
            case when _breaks > 0 then
                'the balance at ' || _file || ' line ' || cast(_first_break as varchar)
                || ' does not follow from the lines beside it, so a line is lost, added or altered'
            end as _problem
        from (
            with lines as (
                select
                    {{ shared }}, _file, _line,
                    {{ crossfoot.day_of_line(dataset) }} as _day,
                    {{ crossfoot.quoted_name(dataset.dated_by) if dataset.dated_by else 'cast(null as date)' }} as _moment,
                    {{ crossfoot.widened('coalesce(' ~ crossfoot.quoted_name(proof.amount) ~ ', 0)') }} as _amount,
                    {{ crossfoot.quoted_name(proof.column) }} as _balance
                from {{ crossfoot.landing(dataset.table) }}
            ),

            implied as (
                select
                    {{ file }}, _currency, _line, _balance,
                    {%- for order in orders %}
                        _balance - sum(_amount) over (partition by {{ file }} order by {{ order.by }}) as _opening_{{ loop.index }},
                        count(_balance) over (partition by {{ file }} order by {{ order.by }}) as _stated_{{ loop.index }},
                    {%- endfor %}
                    count(_balance) over (partition by {{ file }}) as _stated,
                    sum(_amount) over (partition by {{ file }}) as _total,
                    max(_day) over (partition by {{ file }}) as _day
                from lines
            ),

            compared as (
                select
                    implied.*
                    {%- for order in orders %},
                        _opening_{{ loop.index }} <> lag(_opening_{{ loop.index }}) over (partition by {{ file }} order by _line) as _breaks_{{ loop.index }}
                    {%- endfor %}
                from implied
                where _balance is not null or _stated = 0
            ),

            files as (
                select
                    {{ file }}, _currency, _day, _total
                    {%- for order in orders %},
                        count(case when _breaks_{{ loop.index }} then 1 end) as _breaks_{{ loop.index }},
                        min(case when _breaks_{{ loop.index }} then _line end) as _first_break_{{ loop.index }},
                        max(case when _stated_{{ loop.index }} = _stated then _opening_{{ loop.index }} end) as _opening_{{ loop.index }}
                    {%- endfor %}
                from compared
                group by {{ file }}, _currency, _day, _total
            ),

            readings as (
                select
                    {{ file }}, _currency, _day, _total, _rank
                    {%- for name in ['_breaks', '_first_break', '_opening'] %},
                        case _order {% for order in orders %}when {{ loop.index }} then {{ name }}_{{ loop.index }} {% endfor %}end as {{ name }}
                    {%- endfor %}
                from files
                cross join (
                    values {% for order in orders %}({{ loop.index }}, {{ order.rank }}){{ ', ' if not loop.last }}{% endfor %}
                ) as orders (_order, _rank)
            )

            select
                readings.*,
                {#- Of a broken file, the day-end reading would name the wrong line and closing balance. #}
                rank() over (
                    partition by {{ file }}
                    order by _breaks, case when _breaks > 0 and _rank = 1 then 4 else _rank end
                ) as _fit
            from readings
        ) as ranked
        where _fit = 1
    ) as fitting
{% endmacro %}
