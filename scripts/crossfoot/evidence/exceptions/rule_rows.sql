{#- Bring the rows of one test, now in `result`, to the shape that all rules share. -#}
{% macro column(name, type='varchar') -%}
    cast({{ columns[name] | identifier if name in columns else 'null' }} as {{ type }})
{%- endmacro %}
{#- A row's detail may quote any of its cells. -#}
{% macro is_personal(name) -%}
    ({{ 'true' if name in personal else 'false' }}
    {%- for each in found_in if name in (each, '_detail') %}
        or {{ column(each) }} in (select cell from personal_cells where personal_cells.name = {{ each | literal }})
    {%- endfor %})
{%- endmacro %}
{% macro value(name, type='varchar') -%}
    cast(case
        when {{ column(name) }} is not null and {{ is_personal(name) }} then {{ withheld | literal if type == 'varchar' else 'null' }}
        else {{ column(name, type) }}
    end as {{ type }})
{%- endmacro %}
{#- Four digits of a digest tell most people's exceptions apart. -#}
{% macro part(name) -%}
    {{ value(name) }} || if({{ is_personal(name) }}, ' ' || left(sha256({{ column(name) }}), 4), '')
{%- endmacro %}
{% macro subject(text) -%}
    json_object(
        {%- for name in shown.subject %}{{ name | literal }}, {{ text(name) }}{{ ', ' if not loop.last }}{% endfor %}
        {%- for name, other in marks %}{{ ', ' if shown.subject or not loop.first }}'{{ name }}', {{ other }}{% endfor -%}
    )
{%- endmacro %}
{% macro standard(name, type='varchar') -%}
    {{ value(name if name in described else none, type) }}
{%- endmacro %}
{% macro whole(name) -%}
    case
        when {{ standard(name, 'decimal(38, 9)') }} % 1 <> 0 then error('{{ name }} must be a whole number')
        else {{ standard(name, 'bigint') }}
    end
{%- endmacro %}
{% macro differs(name) -%}
    {{ columns['source__' ~ name] | identifier }} is distinct from {{ columns['target__' ~ name] | identifier }}
{%- endmacro %}
{% macro differing(side) -%}
    {% if side ~ '_value' in columns or not pairs %}
        {{ standard(side ~ '_value') }}
    {% elif pairs | length == 1 %}
        {{ value(side ~ '__' ~ pairs[0]) }}
    {% else %}
        nullif(cast(to_json(map_from_entries(list_filter([
            {% for name in pairs %}
            {# The same number in another currency is another amount. #}
            case when {{ differs(name) }}{{ ' or ' ~ differs('currency') if 'currency' in pairs }}
                then {'key': {{ name | literal }}, 'value': {{ value(side ~ '__' ~ name) }}} end,
            {% endfor %}
        ], lambda field: field is not null))) as varchar), '{}')
    {% endif %}
{%- endmacro %}
{% set digest %}
    left(sha256(to_json([{% for name in accepted %}{{ column(name) }}, {% endfor %}null])), 16)
{% endset %}
{% set marks = ([('measure', column('_measure'))] if '_measure' in columns else [])
    + ([('row', 'left(' ~ digest ~ ', 8)')] if shown.is_told_by_row else []) %}
{% set label %}
    concat_ws(', ', null
        {%- for name in shown.subject %}, {{ name | literal }} || coalesce(' = ''' || replace({{ part(name) }}, '''', '''''') || '''', ' is empty'){% endfor -%}
    )
{% endset %}
{# Business days, which are what people sign. The legs of a bridge have calendar days. #}
{% set event_date, target_date = standard('event_date', 'date'), column('_target_date', 'date') %}
insert into findings (
    rule, subject, label, finding, failed, detail, measure, source_value, target_value, delta_count, delta_minor, currency,
    event_date, owner, owner_by, identity, record_columns, values_digest, other_date, counted, contest
)
select
    {{ rule | literal }},
    {{ subject(part) }},
    {{ label }},
    {{ column('_kind') }},
    coalesce({{ column('_failed', 'boolean') }}, true),
    coalesce({{ value('_detail') }}, {{ column('_named') }}),
    {{ column('_measure') }},
    {% for side, absent in [('source', 'extra'), ('target', 'missing')] %}
    case when {{ column('_kind') }} is distinct from '{{ absent }}' then {{ differing(side) }} end,
    {% endfor %}
    {{ whole('delta_count') }},
    {{ whole('delta_minor') }},
    {{ standard('currency') }},
    {{ event_date }},
    {{ 'null' if '_owner' in personal else column('_owner') }},
    {{ column('_owner_by' if '_owner_by' in columns else owner_by) }},
    {{ subject(column) if personal or found_in else 'null' }},
    {% if shown.record == shown.subject and not shown.is_told_by_row %}null{% else %}[{{ shown.record | map('literal') | join(', ') }}]{% endif %},
    {{ digest }},
    case when {{ target_date }} <> {{ event_date }} then {{ target_date }} end,
    {{ column('_counted') if '_counted' in columns or not is_counting else "''" }},
    {{ column('_contest') }}
from result
where coalesce({{ column('_kind') }}, '') not in ('total', 'out_of_scope', 'to_next_day', 'from_day_before') and {{ column('_waiting_day') }} is null;

{% if '_waiting_day' in columns %}
insert into waiting select {{ rule | literal }}, _waiting_day, _waiting_records from result where _waiting_day is not null;
{% endif %}

{% if '_source_count' in columns %}
insert into crossing
select {{ rule | literal }}, {{ event_date }}, {{ target_date }}, {{ standard('currency') }}, coalesce(_target_amount, _source_amount), {{ label }}
from result
where _kind in ('moved', 'rounding') and date_trunc('month', {{ event_date }}) <> date_trunc('month', {{ target_date }});

{% for side, sign in [('source', -1), ('target', 1)] %}
{% set direction = "case _kind when 'total' then 1 when 'to_next_day' then -1 else " ~ sign ~ ' end' %}
insert into legs
select
    {{ rule | literal }},
    case _kind when 'total' then '{{ side }}_total' else _kind end,
    _{{ side }}_day,
    _{{ side }}_currency,
    _{{ side }}_count * {{ direction }},
    coalesce(_{{ side }}_amount, 0) * {{ direction }},
    case
        when _kind = 'out_of_scope' then {{ value('_detail') }}
        when _kind not in ('total', 'to_next_day', 'from_day_before') then concat_ws(': ', {{ label }}, {{ value('_detail') }})
    end
from result
where _{{ side }}_count <> 0 and _kind not in ('agrees', 'window');
{% endfor %}
{% endif %}
