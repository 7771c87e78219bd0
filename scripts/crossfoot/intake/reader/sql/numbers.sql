{#- Text to an exact number. Casts round, so only text that is known to fit is ever cast. -#}

{#- Typographic spaces, dashes and apostrophes, then the full-width forms of East Asian files. -#}
{% set LOOKALIKES = "\u00a0\u202f\u2009\u2212\u2013\u2019" ~ "０１２３４５６７８９．，－＋（）" %}
{% set THEIR_ASCII = "   --'" ~ "0123456789.,-+()" %}

{#- Digits, with the thousands grouped in one way throughout, or an exponent. -#}
{% macro written_with(mark) -%}
    {% set group = "[,]" if mark == "." else "[.]" %}
    {% set whole = "\\d+|[1-9]\\d{0,2}((" ~ group ~ "\\d{3})+|( \\d{3})+|('\\d{3})+)" %}
    {% set lakhs = "|[1-9]\\d?(,\\d\\d)+,\\d{3}" if mark == "." else "" %}
    {% set fraction = "[" ~ mark ~ "]" %}
    {{ ("(" ~ whole ~ lakhs ~ ")(" ~ fraction ~ "\\d*)?|(\\d*" ~ fraction ~ ")?\\d+(E[+-]?\\d+)?") | literal }}
{%- endmacro %}

{#- The forms that mean one thing only, whatever else the column holds. Null for any other. -#}
{% macro plain(field, cell, point_is_usual) -%}
    {% set column = field.column %}
    {% set text = cell.text %}
    {% set is_typed = cell.kind in ("'n'", "'d'") %}
    {% set mark = "." if is_typed else column.decimal_mark or "." %}
    {% set is_settled = is_typed or column.decimal_mark %}
    {% set number = text if mark == "." else "replace(" ~ text ~ ", ',', '.')" %}
    {% set digits = 18 if cell.kind in ("'t'", "'n'") else 15 %}
    {% if column.data_type == "double" %}
        {% set places = "\\d+" if is_settled or point_is_usual else "\\d\\d?|\\d{4,}" %}
        case when regexp_full_match({{ text }}, '-?\d{1,99}([{{ mark }}]({{ places }}))?') then try_cast({{ number }} as double) end
    {% elif cell.shift %}
        case
            when not regexp_full_match({{ text }}, '-?\d{1,14}') then null
            when {{ cell.shift }} >= 0 then {{ text }}::bigint * (10 ** {{ cell.shift }})::bigint
            when {{ text }}::bigint % (10 ** -{{ cell.shift }})::bigint = 0 then {{ text }}::bigint // (10 ** -{{ cell.shift }})::bigint
        end
    {% elif field.scale == 0 %}
        case when regexp_full_match({{ text }}, '-?\d{1,{{ digits }}}') then try_cast({{ text }} as {{ column.data_type }}) end
    {% elif field.scale is none %}
        case
            when regexp_full_match({{ text }}, '-?\d{1,13}') then {{ text }}::bigint * [1, 10, 100, 1000, 10000][{{ cell.scale }} + 1]
            when {{ cell.scale }} >= 2 and regexp_full_match({{ text }}, '-?\d{1,13}[{{ mark }}]\d\d?')
                then ({{ number }}::decimal(15, 2) * 100)::bigint * [1, 10, 100][{{ cell.scale }} - 1]
        end
    {% else %}
        {% set places = "\\d{1," ~ field.scale ~ "}" if is_settled or point_is_usual or field.scale < 3 else "\\d\\d?" %}
        {% set whole = [digits, 15, 18 - field.scale] | min - field.scale if column.is_money else digits - field.scale %}
        case when regexp_full_match({{ text }}, '-?\d{1,{{ [whole, 1] | max }}}([{{ mark }}]{{ places }}{{ "0*" if is_settled }})?') then
            {% if column.is_money %}
            ({{ number }}::decimal(15, {{ field.scale }}) * {{ 10 ** field.scale }})::bigint
            {% else %}
            try_cast({{ number }} as {{ column.data_type }})
            {% endif %}
        end
    {% endif %}
{%- endmacro %}

{#- Other banks' letters for DR and CR. They count only after decimals, since `12C` may be a seat. D, DB and S are also three currencies' symbols. -#}
{% macro with_usual_markers(text, cell) -%}
    list_transform([{{ text }}], lambda written: if(
        {{ cell.currency }} in ('GMD', 'STN', 'SOS'), written,
        regexp_replace(regexp_replace(written, '([.,]\d\d) ?(DB|D|S)$', '\1 DR'), '([.,]\d\d) ?[CH]$', '\1 CR')
    ))[1]
{%- endmacro %}

{#- Each step adds columns, named after the cell's key, that the next one reads. -#}
{% macro step(number, field, cell, point_is_usual) -%}
    {% set k = cell.key %}
    {% set column = field.column %}
    {% set convention = cell.convention %}
    {% set marker = "(^|[^A-Z])(CR|DR)($|[^A-Z])" | literal %}
    {% if number == 1 %}
        {% set tidied %}
            regexp_replace(
                -- A leading apostrophe or backtick tells a spreadsheet to keep the cell as text.
                regexp_replace(
                    upper(translate({{ cell.text }}, {{ LOOKALIKES | literal }}, {{ THEIR_ASCII | literal }})),
                    '^[''`](.+?)''?$', '\1'
                ),
                '(^|[^A-Z])(RS|FR|KR|CR|DR)\.', '\1\2 ', 'g'
            )
        {% endset %}
        case
            when regexp_full_match({{ cell.text }}, '-?[\d.,]+') then {{ cell.text }}
            else {{ with_usual_markers(tidied, cell) if column.units else tidied }}
        end as {{ k }}_text,
    {% elif number == 2 %}
        case
            when regexp_full_match({{ k }}_text, '-?\d([\d.,]*\d)?') then ltrim({{ k }}_text, '-')
            else regexp_extract({{ k }}_text, '[.,]?\d(?:[\d.,'' ]*\d)?\.?(?:E[+-]?\d{1,3})?')
        end as {{ k }}_core,
    {% elif number == 3 %}
        replace({{ k }}_text, {{ k }}_core, '#') as {{ k }}_frame,
        regexp_full_match({{ k }}_core, {{ written_with(".") }}) as {{ k }}_fits_point,
        regexp_full_match({{ k }}_core, {{ written_with(",") }}) as {{ k }}_fits_comma,
        coalesce({{ cell.kind }} in ('n', 'd', 'r'), false) as {{ k }}_is_typed,
    {% elif number == 4 %}
        {% set bare = k ~ "_frame in ('#', '-#')" %}
        if({{ bare }}, '', regexp_extract({{ k }}_frame, {{ marker }}, 2)) as {{ k }}_marker,
        if({{ bare }}, {{ k }}_frame, regexp_replace({{ k }}_frame, '[^-+()#]', '', 'g')) as {{ k }}_sign,
        if(
            {{ bare }}, '',
            trim(regexp_replace(regexp_replace({{ k }}_frame, {{ marker }}, '\1 \3'), '[-+()# ]+', ' ', 'g'))
        ) as {{ k }}_symbol,
        {% if convention.mark == "," %}
        if({{ k }}_is_typed, {{ k }}_core, translate({{ k }}_core, ',. ''', '.')) as {{ k }}_plain,
        {% else %}
        translate({{ k }}_core, ', ''', '') as {{ k }}_plain,
        {% endif %}
        {% if cell.direction %}
        case
            when upper({{ cell.direction }}) in ({{ column.credit_values | map("upper") | map("literal") | join(", ") or "null" }}) then 'CR'
            when upper({{ cell.direction }}) in ({{ column.debit_values | map("upper") | map("literal") | join(", ") or "null" }}) then 'DR'
        end
        {% else %}
        {{ {"credit": "CR", "debit": "DR"}.get(cell.side) | literal }}::varchar
        {% endif %} as {{ k }}_side,
    {% elif number == 5 %}
        -- The amount is its digits times a power of ten; a negative power is precision that the column lacks.
        trim(replace(split_part({{ k }}_plain, 'E', 1), '.', ''), '0') as {{ k }}_digits,
        {{ cell.scale }}{{ " + " ~ cell.shift if cell.shift }}
            + coalesce(try_cast(split_part({{ k }}_plain, 'E', 2) as integer), 0)
            + strlen(split_part(split_part({{ k }}_plain, 'E', 1), '.', 1))
            - strlen(rtrim(replace(split_part({{ k }}_plain, 'E', 1), '.', ''), '0')) as {{ k }}_power,
        {{ k }}_sign in ('-#', '#-', '(#)') as {{ k }}_is_minus,
    {% elif number == 6 %}
        {% set positive = "DR" if column.positive == "debit" else "CR" %}
        {% set is_signed = column.debits == "signed" %}
        {% if column.data_type == "double" %}
        nullif(try_cast({{ k }}_plain as double), 'inf'::double)
        {% else %}
        case
            when {{ k }}_digits = '' then 0
            when {{ k }}_power between 0 and 37 - strlen({{ k }}_digits)
                then try_cast({{ k }}_digits || repeat('0', {{ k }}_power) as {{ "hugeint" if column.data_type.startswith("decimal") else "bigint" }})::hugeint
        end
        {% endif %}
        * case
            when {{ k }}_marker <> '' then if({{ k }}_marker = '{{ positive }}', 1, -1)
            when {{ k }}_side is null then if({{ k }}_is_minus, -1, 1)
            else if({{ k }}_is_minus, -1, 1) * {{ 1 if positive == "CR" else -1 }}
                {{ "* if(" ~ k ~ "_side = 'DR', -1, 1)" if not is_signed }}
        end as {{ k }}_amount,
        case
            when {{ k }}_text is null then null
            when not ({{ k }}_fits_point or {{ k }}_fits_comma) then 'not_number'
            when {{ k }}_symbol <> '' and regexp_matches({{ k }}_symbol, '\d') then 'not_number'
            {% if not column.reversals %}
            when {{ k }}_marker = '' and {{ k }}_sign = '--#' then 'two_minuses'
            {% endif %}
            when {{ k }}_marker = '' and {{ k }}_sign not in ('#', '+#', '#+', '-#', '#-', '(#)', '--#') then 'not_number'
            when {{ k }}_marker <> '' and {{ k }}_sign not in ('#', '#()') then 'two_signs'
            when {{ cell.shift or cell.scale }} is null then null
            {% if field.notation.implies_point and convention.mark == "," %}
            when not {{ k }}_is_typed and {{ k }}_fits_point and contains({{ k }}_core, '.') then 'against_schema'
            {% endif %}
            when {{ k }}_symbol <> '' and {{ "true" if field.notation.is_bare or column.is_money else "false" }}
                and concat({{ cell.currency }}, ' ', {{ k }}_symbol) not in (''{% for one in convention.symbols %}, {{ one | literal }}{% endfor %})
                then '{{ "symbol" if column.units == "major" else "symbol_on_minor" if column.units else "not_number" }}'
            {% if convention.mark %}
            when not {{ k }}_is_typed and not {{ k }}_fits_{{ "point" if convention.mark == "." else "comma" }} then 'other_mark'
            {% else %}
            when not {{ k }}_is_typed and contains({{ k }}_core, ',') then 'either_mark'
            when not {{ k }}_is_typed and contains({{ k }}_core, '.')
                {% if point_is_usual %}and {{ 3 if column.data_type == "double" else cell.scale }} < 3{% endif %} then 'either_mark'
            {% endif %}
            {% if column.data_type != "double" %}
            when {{ cell.kind }} = 'r' then 'rounded'
            when {{ k }}_digits <> '' and {{ k }}_power < {{ cell.shift or 0 }} then 'too_precise'
            {% if cell.shift %}
            when {{ k }}_digits <> '' and {{ k }}_power < 0 then 'too_fine'
            {% endif %}
            when {{ cell.kind }} = 'd' and {{ k }}_digits <> '' and strlen({{ k }}_digits) + {{ k }}_power - {{ cell.shift or cell.scale }} > 15 then 'rounded'
            when {{ cell.kind }} = 'd' and strlen({{ k }}_digits) > 15 then 'rounded'
            {% endif %}
            when {{ k }}_digits = '' then null
            when {{ k }}_marker <> '' and {{ k }}_marker <> {{ k }}_side then 'two_signs'
            {% if cell.direction %}
            when {{ k }}_side is null {{ "and " ~ cell.direction ~ " is not null" if field.is_control }} then 'direction'
            {% endif %}
            {% if not column.reversals %}
            when {{ k }}_marker = '' and {{ k }}_side = 'CR' and {{ k }}_is_minus then 'minus_credit'
            when {{ k }}_marker = '' and {{ k }}_side = 'DR' and {{ "not " if is_signed }}{{ k }}_is_minus
                then '{{ "plus_debit" if is_signed else "minus_debit" }}'
            {% endif %}
            {% if convention.marks_positive %}
            when {{ k }}_marker = '' and {{ k }}_side is null and {{ k }}_sign = '#' then 'unmarked'
            {% endif %}
        end as {{ k }}_fault,
    {% endif %}
{%- endmacro %}

{#- One amount from one cell or two, in the declared type. Null where it does not fit. -#}
{% macro total(field, cells) -%}
    {% set type = field.column.data_type %}
    {% set amount %}
        {% if cells | length == 1 %}
        {{ cells[0].key }}_amount
        {% elif cells[0].side == "closing" %}
        {{ cells[0].key }}_amount - {{ cells[1].key }}_amount
        {% else %}
        coalesce({{ cells[0].key }}_amount + {{ cells[1].key }}_amount, {{ cells[0].key }}_amount, {{ cells[1].key }}_amount)
        {% endif %}
    {% endset %}
    {% if type.startswith("decimal") and field.scale %}
    try((({{ amount }})::decimal(38, 0) * '{{ "0." ~ "0" * (field.scale - 1) }}1'::decimal(38, {{ field.scale }}))::{{ type }})
    {% else %}
    try_cast({{ amount }} as {{ type }})
    {% endif %}
{%- endmacro %}

{#- What a column's cells say of its convention. -#}
{% macro evidence(field, cells) -%}
    {
        {% for name, other in (("point", "comma"), ("comma", "point")) %}
        {{ name }}: 0{% for cell in cells %} + count(*) filter (
            {{ cell.key }}_fits_{{ name }} and not {{ cell.key }}_fits_{{ other }} and not {{ cell.key }}_is_typed
        ){% endfor %},
        {% endfor %}
        marks_positive: 0{% for cell in cells %} + count(*) filter (
            {{ cell.key }}_marker = '{{ "DR" if field.column.positive == "debit" else "CR" }}'
        ){% endfor %},
        symbols: list_concat({% for cell in cells %}
            list(distinct concat({{ cell.currency }}, ' ', {{ cell.key }}_symbol)) filter (
                length({{ cell.key }}_symbol) between 1 and 9 and length({{ cell.currency }}) = 3
            )[:2000],{% endfor %} []
        )
    }
{%- endmacro %}
