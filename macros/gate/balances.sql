{#
The closing balance before a statement, plus what the statement adds to the stored lines, must be its own closing
balance. That one sum holds however statements overlap, and fails for a line that is lost, doubled or taken for a repeat.
#}
{% macro balances(datasets) %}
    {%- set account = 'feed, dataset, proof, balance_group' -%}
    {%- set in_order = 'over (partition by ' ~ account ~ ' order by _delivery_number)' %}
    {%- set queries = [] -%}
    {%- for dataset in datasets -%}
        {%- for proof in dataset.proofs -%}
            {%- do queries.append(crossfoot.statements(dataset, proof)) -%}
        {%- endfor -%}
    {%- endfor %}
    with statements as (
        select
            {{ account }}, _delivery_number, currency, opening, closing, other_closing,
            {{ crossfoot.balance_figure('null') }} as added,
            {{ crossfoot.balance_figure('null') }} as later,
            false as changes_lines,
            false as starts_history,
            false as is_running,
            cast(null as varchar) as problem,
            is_latest as was_latest
        from {{ crossfoot.landing('recorded_balances') }}
        union all
        select * from ({{ crossfoot.union_of(queries) }}) as statements
    ),

    {#- A statement that is sent again, or that ends before the stored lines do, is not the latest word. #}
    placed as (
        select
            statements.*,
            not changes_lines
            and (is_running or row_number() over (partition by {{ account }}, opening, closing order by _delivery_number) > 1) as is_resent,
            later is not null
            and not coalesce(added <> 0 and closing - added = lag(closing) {{ in_order }}, false) as is_earlier
        from statements
    ),

    narrowed_0 as (
        select
            marked.*,
            closing as _closing_0,
            other_closing as _other_0,
            count(case when is_latest then 1 end) {{ in_order }} as _era
        from (
            select placed.*, coalesce(was_latest, closing is not null and not is_resent and not is_earlier) as is_latest
            from placed
        ) as marked
    ),

    {#- A file that reads both ways has two possible closings. The statement before it settles which, for the one after. #}
    {%- for turn in [1, 2] %}
        {%- set closing, other = '_closing_' ~ (turn - 1), '_other_' ~ (turn - 1) -%}
        {%- set before = '(_before_' ~ turn ~ ', _other_before_' ~ turn ~ ')' -%}
        {%- set shift = 'case when is_earlier then later else -added end' %}
        narrowed_{{ turn }} as (
            select
                preceded.*,
                case when closing + {{ shift }} in {{ before }} then closing
                    when other_closing + {{ shift }} in {{ before }} then other_closing
                    else closing
                end as _closing_{{ turn }},
                case when other_closing + {{ shift }} in {{ before }} then other_closing
                    when closing + {{ shift }} in {{ before }} then closing
                    else other_closing
                end as _other_{{ turn }}
            from (
                select
                    eras.*,
                    lag(_era_closing_{{ turn }}) {{ in_order }} as _before_{{ turn }},
                    lag(_era_other_{{ turn }}) {{ in_order }} as _other_before_{{ turn }}
                from (
                    select
                        narrowed.*,
                        max(case when is_latest then {{ closing }} end) over (partition by {{ account }}, _era) as _era_closing_{{ turn }},
                        max(case when is_latest then {{ other }} end) over (partition by {{ account }}, _era) as _era_other_{{ turn }}
                    from narrowed_{{ turn - 1 }} as narrowed
                ) as eras
            ) as preceded
        ),
    {%- endfor %}

    judged as (
        select
            narrowed.*,
            case
                when was_latest is not null then 'stored'
                when problem is not null then 'broken'
                when _before_2 is null then 'first'
                when is_resent and is_earlier then 'resent'
                {#- Lines that carry on from the closing are new, however like the stored ones they look. #}
                when is_resent and (opening <> _before_2 or _closing_2 in (_before_2, _other_before_2)) then 'resent'
                when not is_earlier and _closing_2 - added in (_before_2, _other_before_2) then 'follows'
                when is_earlier and _closing_2 + later in (_before_2, _other_before_2) and (added = 0 or starts_history) then 'precedes'
                else 'broken'
            end as verdict
        from narrowed_2 as narrowed
    )

    select
        {{ account }}, _delivery_number, currency,
        case when is_earlier then null else _before_2 end as closing_before,
        opening + _closing_2 - closing as opening,
        _closing_2 as closing,
        _other_2 as other_closing,
        added, is_latest, verdict, problem
    from judged
    {#- A closing that was read from the checkpoint is returned too, so that the ledger has it from now on. #}
    where added is not null
{% endmacro %}

{% macro balance_findings(balances) %}
    {%- set figure = {} -%}
    {%- for name, sql in {
        'before': 'closing_before', 'opening': 'opening', 'closing': 'closing', 'added': 'added', 'reached': 'closing_before + added'
    }.items() -%}
        {#- A balance has nine decimal places here, so its text always has a point. -#}
        {%- do figure.update({name: "rtrim(rtrim(cast(" ~ sql ~ " as varchar), '0'), '.')"}) -%}
    {%- endfor %}
    select
        balances.feed, balances.dataset, balances._delivery_number,
        'BALANCE_BREAK' as code,
        proof || ': ' || balance_group as subject,
        case when balance_group = 'all rows' then '' else 'for ' || balance_group || ', ' end
        || case
            when problem is not null then problem
            when closing_before is null
                then 'it ends before the stored lines do, and would add ' || {{ figure.added }}
                || coalesce(' (' || currency || ' minor units)', '') || ' to lines whose balance is already proved'
            else
                'it opens with ' || {{ figure.opening }} || coalesce(' (' || currency || ' minor units)', '')
                || ' and closes with ' || {{ figure.closing }} || ', but the closing before it, ' || {{ figure.before }}
                || ', and the ' || {{ figure.added }} || ' that it adds to the stored lines make ' || {{ figure.reached }}
                || '. A line or a statement is missing, a line is reworded or taken for a repeat, or this is another account'
        end || '. Get a whole one, or deliver the missing one under a name that sorts before this. If it corrects another, `crossfoot withdraw` that, or `skip` it if it is not imported; `crossfoot allow` publishes it with this difference, as an exception' as message,
        {{ figure.closing }} as source_value,
        {{ figure.reached }} as target_value,
        cast(null as bigint) as delta_count,
        case when currency is not null then {{ crossfoot.whole_number('nullif(closing_before + added - closing, 0)') }} end as delta_minor,
        currency
    from {{ balances }} as balances
    inner join {{ crossfoot.landing('arrivals') }} as arrivals
        on {{ crossfoot.same_key(['feed', 'dataset', '_delivery_number'], 'balances', 'arrivals') }}
    where verdict = 'broken' and not arrivals.break_allowed
{% endmacro %}
