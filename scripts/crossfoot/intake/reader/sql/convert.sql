{#- Trimmed cells to typed values `_v0`, `_v1`, ..., each with a fault or none. `task` says what to do with them. -#}
{% import "intake/reader/sql/numbers.sql" as numbers %}
{% import "intake/reader/sql/moments.sql" as moments %}

{% macro by_currency(code, power) -%}
    case
        {% for value, codes in grouped(power).items() %}
        when regexp_full_match({{ code }}, '{{ codes | join("|") }}') then {{ value }}
        {% endfor %}
    end
{%- endmacro %}

with {{ lines }},

chosen as ({{ chosen }}),

scaled as (
    select
        {% for part in parts if part.field.is_currency %}
        {{ by_currency("upper(" ~ part.cells[0].text ~ ")", part.field.places.of) }} as _exponent{{ part.index }},
        {% endfor %}
        {% for part in parts if part.cells and part.cells[0].shift and part.field.column.currency_column %}
        {{ by_currency(part.cells[0].currency, part.field.shift) }} as _shift{{ part.index }},
        {% endfor %}
        *
    from chosen
),

{% set steps = range(1, 7) if parts | selectattr("is_careful") | list else [] %}
{% for number in steps %}
step{{ number }} as (
    select
        {% for part in parts if part.is_careful %}
        {% for cell in part.cells %}
        {% if part.field.column.is_number %}
        {{ numbers.step(number, part.field, cell, point_is_usual) }}
        {% else %}
        {{ moments.step(number, part.field, cell) }}
        {% endif %}
        {% endfor %}
        {% endfor %}
        *
    from {{ "scaled" if loop.first else "step" ~ (number - 1) }}
),
{% endfor %}

typed0 as (
    select
        {% for part in parts if part.cells %}
        {% set column = part.field.column %}
        {% set cell = part.cells[0] %}
        {% if column.is_number %}
        {{ numbers.total(part.field, part.cells) if part.is_careful else numbers.plain(part.field, cell, point_is_usual) }}
        {% elif column.is_moment %}
        {{ cell.key ~ "_moment" if part.is_careful else moments.plain(part.field, cell) }}
        {% elif column.data_type == "boolean" %}
        case
            {% set notation = part.field.notation %}
            {% for stated, meaning in ((notation.true_values, "true"), (notation.false_values, "false")) if stated %}
            when {{ cell.text }} in ({{ stated | map("literal") | join(", ") }}) then {{ meaning }}
            {% endfor %}
            -- A cell that the format itself typed is written as one of these two.
            when {{ cell.text }} in ('true', 'false') then {{ cell.text }} = 'true'
            {% if notation.true_values is none %}
            when lower({{ cell.text }}) in ('true', 't', 'yes', 'y', '1') then true
            {% endif %}
            {% if notation.false_values is none %}
            when lower({{ cell.text }}) in ('false', 'f', 'no', 'n', '0') then false
            {% endif %}
        end
        {% elif cell.kind == "'d'" %}
        case when abs({{ cell.text }}::double) < 1e15 then regexp_replace({{ cell.text }}, '\.0$', '') end
        {% elif part.field.is_currency %}
        upper({{ cell.text }})
        {% elif is_bare and cell.is_read %}
        {{ cell.text }}
        {% else %}
        nfc_normalize({{ cell.text }})
        {% endif %} as _v{{ part.index }},
        {% endfor %}
        *
    from {{ "step6" if steps else "scaled" }}
),

{% set computed = parts | rejectattr("cells") | list %}
{% for part in computed %}
{% set column = part.field.column %}
-- The expression sees the declared columns alone. Inside a list, its null differs from its failure.
worked{{ loop.index }} as (
    select try([{{ column.expression }}
    ]) as _e{{ part.index }}, columns('^_')
    from (
        select
            {% for other in parts if other.cells or other.index < part.index %}
            _v{{ other.index }} as {{ other.field.name | identifier }},
            {% endfor %}
            columns('^_')
        from typed{{ loop.index0 }}
    )
),

typed{{ loop.index }} as (
    select
        {% set result = "_e" ~ part.index ~ "[1]" %}
        case when
            {% if column.is_exact_number %}
            typeof({{ result }}) not in ('DOUBLE', 'FLOAT')
            and regexp_full_match({{ result }}::varchar, '-?\d*(\.\d{0,{{ part.field.scale }}}0*)?')
            {% else %}
            true
            {% endif %}
            then try_cast({{ "nullif(trim(" ~ result ~ "::varchar), '')" if column.data_type == "varchar" else result }} as {{ column.data_type }})
        end as _v{{ part.index }},
        *
    from worked{{ loop.index }}
),
{% endfor %}

judged as (
    select
        {% for part in parts %}
        {% set column = part.field.column %}
        {% set value = "_v" ~ part.index %}
        {% for cell in part.cells %}
        case
            {% if part.is_careful %}
            when {{ cell.key }}_fault is not null then {{ cell.key }}_fault
            {% endif %}
            {% if part.field.is_currency %}
            when _exponent{{ part.index }} is null and (false
                {% for other in parts if other.field.column.currency_column == part.field.name %}
                -- Zero is the same in every currency, so it may do without one.
                or _v{{ other.index }} <> 0 or (_v{{ other.index }} = 0 and {{ cell.text }} is not null)
                {% for amount in other.cells %}
                or regexp_matches({{ amount.text }}, if({{ cell.text }} is null, '[1-9]', '.'))
                {% endfor %}
                {% endfor %}
            ) then 'currency'
            {% endif %}
            when {{ cell.text }} is null then null
            {% if column.data_type == "varchar" %}
            {% if not is_bare %}
            when contains({{ cell.text }}, chr(0)) then 'nul'
            {% endif %}
            when {{ cell.kind }} = 'r' or {{ value }} is null then 'rounded'
            {% elif column.is_number and part.is_careful %}
            when {{ cell.shift or cell.scale }} is null then null
            when {{ cell.key }}_amount is null then 'overflow'
            when {{ value }} is null {% for other in part.cells %}and {{ other.key }}_amount is not null {% endfor %}then 'overflow'
            {% if part.cells | length > 1 and cell.side in ("credit", "debit") %}
            when {{ value }} is null then 'overflow'
            {% endif %}
            {% elif column.is_moment %}
            when {{ value }} is null then '{{ "not_format" if column.format else "not_date" }}'
            {% else %}
            {% if column.is_exact_number %}
            when {{ cell.kind }} = 'r' then 'rounded'
            {% endif %}
            when {{ value }} is null then '{{ "not_number" if column.is_number else "not_stated" if part.field.notation.true_values or part.field.notation.false_values else "not_boolean" }}'
            {% endif %}
        end as {{ cell.key }}_verdict,
        {% else %}
        case
            when _e{{ part.index }} is null then 'expression_fails'
            {% if column.data_type != "varchar" %}
            when _e{{ part.index }}[1] is not null and {{ value }} is null then 'expression_type'
            {% endif %}
        end as _e{{ part.index }}_verdict,
        {% endfor %}
        {% endfor %}
        *
    from typed{{ computed | length }}
)

{% set verdicts %}
{% for part in parts %}{% for cell in part.cells %}{{ cell.key }}_verdict, {% else %}_e{{ part.index }}_verdict, {% endfor %}{% endfor %}null
{% endset %}

{% if task == "load" %}
select
    {% for part in parts %}
    _v{{ part.index }},
    {% endfor %}
    {% for part in parts %}
    {% for side, _ in part.field.parts %}
    {% set cells = part.cells | selectattr("side", "eq", side) | list %}
    {{ "coalesce(" ~ numbers.total(part.field, cells) ~ ", 0)" if cells else "null" }},
    {% endfor %}
    {% endfor %}
    {{ file | literal }},
    case when coalesce({{ verdicts }}) is null then _line else error('a value is not valid') end
from judged

{% elif task == "triage" %}
select [
    {% for part in parts %}
    {{ "count(" ~ part.cells[0].key ~ "_verdict)" if part.cells else 0 }},
    {% endfor %}
]
from judged

{% elif task == "survey" %}
select
    {% for part in parts if part.is_careful %}
    {{ numbers.evidence(part.field, part.cells) if part.field.column.is_number else moments.evidence(part.cells[0]) }},
    {% endfor %}
from step4

{% elif task == "faults" %}
, listed as materialized (
    select case when coalesce({{ verdicts }}) is not null then [
        {% for part in parts %}
        {% for cell in part.cells %}
        {
            line: {{ cell.line }}, part: {{ part.index }}, cell: {{ loop.index0 }}, fault: {{ cell.key }}_verdict,
            written: left({{ cell.text }}, 100),
            beside: left(if({{ cell.key }}_verdict = 'direction', {{ cell.direction or "null" }}, {{ cell.currency }}), 100)
        },
        {% else %}
        {
            line: _line, part: {{ part.index }}, cell: -1, fault: _e{{ part.index }}_verdict,
            written: left(_e{{ part.index }}[1]::varchar, 100), beside: typeof(_e{{ part.index }}[1])
        },
        {% endfor %}
        {% endfor %}
    ] end as faults
    from judged
),

found as not materialized (
    select * from (select unnest(faults, recursive := true) from listed) where fault is not null
)

select *, (select count(*) from found) from (select * from found order by line, part, cell limit {{ limit }})
order by line, part, cell
{% endif %}
