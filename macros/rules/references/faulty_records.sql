{% macro faulty_records(side, key, shown, amount, currency, event_time) %}
    {% set outputs = [] %}
    {% for part in crossfoot.shared_key(side, side, key, 'key') %}
        {% do outputs.append(part.target ~ ' as ' ~ crossfoot.subject_name(part.name)) %}
    {% endfor %}
    {% do outputs.append(shown ~ ' as target_value') %}
    {% if amount %}
        {% do outputs.append(crossfoot.whole_number(crossfoot.amount_of(side, amount)) ~ ' as delta_minor') %}
        {% do outputs.append(crossfoot.currencies_of(side, side, currency, amount, true).target ~ ' as currency') %}
    {% endif %}
    {% if event_time %}
        {% do outputs.append(crossfoot.date_by_cutoff(crossfoot.time_of(side, event_time, 'event_time')) ~ ' as event_date') %}
    {% endif %}
    {% for owner in crossfoot.owners_of([side]).values() %}
        {% do outputs.append(owner ~ ' as _owner_by') %}
    {% endfor %}
    {{ return(outputs | join(',\n    ')) }}
{% endmacro %}


{% macro reference_text(by) -%}
    {%- for part in by -%}
        coalesce({{ crossfoot.as_text(part.target) }}, 'empty'){{ " || ', ' || " if not loop.last }}
    {%- endfor -%}
{%- endmacro %}


{% macro refers_to_parent(by) -%}
    {%- for part in by -%}
        {%- set parent, child = crossfoot.quoted_name(part.spelled.source), crossfoot.quoted_name(part.spelled.target) -%}
        {{ part.source | replace(parent, 'parents.' ~ parent) }} = {{ part.target | replace(child, 'children.' ~ child) }}
        {{- ' and ' if not loop.last }}
    {%- endfor -%}
{%- endmacro %}
