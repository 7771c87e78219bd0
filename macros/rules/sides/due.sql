{% macro progress_of_both(source, target, source_complete_through, target_complete_through, event_time) %}
    {% if not event_time %}
        {% if source_complete_through or target_complete_through %}
            {% do crossfoot.refuse('event_time', 'without it, the day that a side is complete through means nothing') %}
        {% endif %}
        {{ return(none) }}
    {% endif %}
    {{ return({
        'source': crossfoot.progress_of(source, source_complete_through),
        'target': crossfoot.progress_of(target, target_complete_through),
    }) }}
{% endmacro %}


{% macro progress_of(side, complete_through) %}
    {% set feeds = side.datasets | map(attribute='source_name') | unique | list %}
    {% if complete_through %}
        {% set is_date = modules.re.fullmatch('\\d{4}-\\d\\d-\\d\\d', complete_through | string) %}
        {% set day = crossfoot.days_from(
            'select cast((' ~ (crossfoot.quoted_text(complete_through) if is_date else complete_through) ~ ') as date)'
        )[0] %}
        {{ return({'through': day, 'reached': day, 'committed': day}) }}
    {% elif not feeds %}
        {% set day = crossfoot.days_from('select ' ~ crossfoot.date_by_cutoff(crossfoot.now()), plus_days=-1)[0] %}
        {{ return({'through': day, 'reached': day, 'committed': day}) }}
    {% endif %}

    {% set query %}
        select
            case when count(*) = {{ feeds | length }} then min(latest) end,
            max(latest),
            min(coalesce(latest_committed, earliest))
        from (
            select
                max(open_day) as latest,
                max(case when not pending then open_day end) as latest_committed,
                min(open_day) as earliest
            from (
                select feed, pending, {{ crossfoot.date_by_cutoff('as_of') }} as open_day
                from {{ crossfoot.deliveries() }}
                where feed in ({% for feed in feeds %}{{ crossfoot.quoted_text(feed) }}{{ ', ' if not loop.last }}{% endfor %})
            ) as delivered
            group by feed
        ) as feeds
    {% endset %}
    {{ return(dict(zip(['through', 'reached', 'committed'], crossfoot.days_from(query, plus_days=-1)))) }}
{% endmacro %}


{% macro days_from(query, plus_days=0) %}
    {% set days = [] %}
    {% for value in run_query(query).rows[0] %}
        {% set day = modules.datetime.date.fromisoformat((value | string)[:10]) if value is not none else none %}
        {% do days.append(day and day + modules.datetime.timedelta(days=plus_days)) %}
    {% endfor %}
    {{ return(days) }}
{% endmacro %}


{% macro is_carried(date, holder, lacking, carry_days, ahead_days, grace_days=0) %}
    {% if not (holder.reached and lacking.through) %}
        {{ return('false') }}
    {% endif %}
    {% set carry_days = crossfoot.whole_argument(carry_days, 'carry_days') %}
    {% set ahead_days = [crossfoot.whole_argument(ahead_days, 'ahead_days'), carry_days, 1] | max %}
    {#- Without the upper limit, a record misdated 2062 would be carried until then. -#}
    {% set condition -%}
        coalesce(
            {{ date }} > {{ crossfoot.date_literal(lacking.through, -grace_days) }}
            and {{ date }} between {{ crossfoot.date_literal(holder.reached, -carry_days - grace_days) }}
            and {{ crossfoot.date_literal([holder.reached, lacking.reached] | max, 1 + ahead_days) }},
            false
        )
    {%- endset %}
    {{ return(condition) }}
{% endmacro %}
