{#- Text to a date or a timestamp. The session's zone is the feed's. -#}

{#- A leading apostrophe or backtick tells a spreadsheet to keep the cell as text. -#}
{% macro unmarked(text) -%}
    ltrim({{ text }}, '''`')
{%- endmacro %}

{#- From wall-clock time. A time that the clocks skipped is null. -#}
{% macro from_local(value, type) -%}
    {% if type == "timestamptz" %}
    case when ({{ value }})::timestamptz::timestamp = {{ value }} then ({{ value }})::timestamptz end
    {% else %}
    ({{ value }})::{{ type }}
    {% endif %}
{%- endmacro %}

{% macro from_instant(value, type) -%}
    ({{ value }}){{ "::timestamp" if type == "date" }}::{{ type }}
{%- endmacro %}

{% macro from_serial(text) -%}
    timestamp '1899-12-30' + to_milliseconds(round({{ text }}::double * 86400000)::bigint)
{%- endmacro %}

{% macro iso(text, type) -%}
    {% set day = "[1-9]\\d{3}-\\d\\d-\\d\\d" %}
    {% set clock = "[T ]([01]\\d|2[0-3]):[0-5]\\d:[0-5]\\d(\\.\\d{1,9})?" %}
    case
        {% if type == "date" %}
        when regexp_full_match({{ text }}, '{{ day }}') then try_cast({{ text }} as date)
        {% endif %}
        when regexp_full_match({{ text }}, '{{ day }}({{ clock }})?')
            then {{ from_local("try_cast(" ~ text ~ " as timestamp)", type) }}
        when regexp_full_match({{ text }}, '{{ day }}{{ clock }}(Z|[+-](0\d|1[0-4]):[0-5]\d)')
            then {{ from_instant("try_cast(" ~ text ~ " as timestamptz)", type) }}
    end
{%- endmacro %}

{% macro formatted(text, format, type) -%}
    {% if format == "serial" %}
    -- Spreadsheets count a 29 February 1900, so serials are right only from 61.
    case when regexp_full_match({{ text }}, '(6[1-9]|[7-9]\d|[1-9]\d{2,4})(\.\d+)?')
        then {{ from_local(from_serial(text), type) }} end
    {% elif format == "unix" %}
    case when regexp_full_match({{ text }}, '[1-9]\d{8,9}(\.\d{1,6})?')
        then {{ from_instant("make_timestamptz((" ~ text ~ "::decimal(28, 6) * 1000000)::bigint)", type) }} end
    {% elif format == "unix_ms" %}
    case when regexp_full_match({{ text }}, '[1-9]\d{11,12}(\.\d{1,3})?')
        then {{ from_instant("make_timestamptz((" ~ text ~ "::decimal(28, 3) * 1000)::bigint)", type) }} end
    {% else %}
    {% set parsed = "try_strptime(" ~ text ~ ", " ~ format | literal ~ ")" %}
    -- strptime takes `26` for the year 26, and `epoch` for 1970. With nothing between them, fields must be padded.
    case when regexp_matches({{ text }}, '{{ "^\\d{8}" if format[:6] in ("%Y%m%d", "%d%m%Y", "%m%d%Y") else "\\d" }}')
        and year({{ parsed }}) between 1000 and 9999
        then {{ from_instant(parsed, type) if "%z" in format else from_local(parsed ~ "::timestamp", type) }} end
    {% endif %}
{%- endmacro %}

{#- ISO, or the declared formats, which must not disagree. Null for anything else. -#}
{% macro plain(field, cell) -%}
    {% set type = field.column.data_type %}
    {% set formats = field.column.format %}
    {% if formats %}
        {% set declared %}
            {% if formats | length == 1 %}
            {{ formatted(unmarked(cell.text), formats[0], type) }}
            {% else %}
            list_transform(
                [list_distinct([{% for format in formats %}{{ formatted(unmarked(cell.text), format, type) }},{% endfor %}])],
                lambda found: if(len(found) = 1, found[1], null)
            )[1]
            {% endif %}
        {% endset %}
        {% if "%Y-%d" in formats | join %}
        coalesce(case when {{ cell.kind }} = 'n' then {{ iso(cell.text, type) }} end, {{ declared }})
        {% else %}
        coalesce({{ declared }}, {{ iso(cell.text, type) }})
        {% endif %}
    {% else %}
        {{ iso(cell.text, type) }}
    {% endif %}
{%- endmacro %}

{% macro step(number, field, cell) -%}
    {% set k = cell.key %}
    {% set type = field.column.data_type %}
    {% if number == 1 %}
        regexp_replace(upper({{ unmarked(cell.text) }}), '[\s\x{a0}\x{202f}]+', ' ', 'g') as {{ k }}_text,
    {% elif number == 2 %}
        if(contains({{ k }}_text, ':'), regexp_extract(
            {{ k }}_text,
            '^(.*?\d)(?:T|,? )((?:[01]?\d|2[0-3]):[0-5]\d(?::[0-5]\d(?:[.,]\d{1,9})?)?) ?([AP]M)? ?(?:(Z|UTC|GMT)|([+-])(0\d|1[0-4])(?::?([0-5]\d))?)?$',
            ['day', 'clock', 'half', 'utc', 'sign', 'hours', 'minutes']
        ), {day: {{ k }}_text, clock: '00:00', half: '', utc: '', sign: '', hours: '', minutes: ''}) as {{ k }}_parts,
    {% elif number == 3 %}
        regexp_replace({{ k }}_parts.day, '[-/., ]+(DE )?', '-', 'g') as {{ k }}_day,
        try_cast(replace({{ k }}_parts.clock, ',', '.') as time) as {{ k }}_clock,
    {% elif number == 4 %}
        case
            when regexp_full_match({{ k }}_day, '[1-9]\d{3}-\d\d?-\d\d?') then try_strptime({{ k }}_day, '%Y-%m-%d')
            when regexp_full_match({{ k }}_day, '(19|20)\d{6}') then try_strptime({{ k }}_day, '%Y%m%d')
            when regexp_full_match({{ k }}_day, '(\d\d?-?\pL+-?|\pL+-\d\d?-)[1-9]\d{3}') then try_strptime(concat_ws(
                '-',
                regexp_extract({{ k }}_day, '\d\d?'),
                coalesce(map { {% for name, month in field.months.items() %}{{ name | literal }}: {{ month }}, {% endfor %} }[
                    lower(strip_accents(regexp_extract({{ k }}_day, '\pL+')))
                ], 0),
                {{ k }}_day[-4:]
            ), '%d-%m-%Y')
            -- Unasked, a number is a serial only from 1990 to 2059.
            when regexp_full_match({{ k }}_text, '\d{5}(\.\d+)?') and {{ k }}_text[:5] between '32874' and '58440'
                then {{ from_serial(k ~ "_text") }}
        end as {{ k }}_sure,
        {% for name, format in (("day_first", "%d-%m-%Y"), ("month_first", "%m-%d-%Y")) %}
        case when regexp_full_match({{ k }}_day, '\d\d?-\d\d?-[1-9]\d{3}') then try_strptime({{ k }}_day, '{{ format }}') end as {{ k }}_{{ name }},
        {% endfor %}
    {% elif number == 5 %}
        coalesce(
            {{ k }}_sure,
            {% if cell.convention.order %}
            {{ k }}_{{ cell.convention.order }}
            {% else %}
            case when {{ k }}_day_first = {{ k }}_month_first then {{ k }}_day_first end
            {% endif %}
        ) + to_microseconds(epoch_us(date '1970-01-01' + {{ k }}_clock)) + to_hours(case
            when {{ k }}_parts.half = '' then 0
            when hour({{ k }}_clock) not between 1 and 12 then null
            else if({{ k }}_parts.half = 'PM', 12, 0) - if(hour({{ k }}_clock) = 12, 12, 0)
        end) as {{ k }}_local,
        case
            when {{ k }}_parts.utc <> '' then 0
            when {{ k }}_parts.sign <> '' then if({{ k }}_parts.sign = '-', -1, 1)
                * (60 * {{ k }}_parts.hours::integer + coalesce(try_cast({{ k }}_parts.minutes as integer), 0))
        end as {{ k }}_offset,
    {% elif number == 6 %}
        case
            when {{ k }}_offset is null then {{ from_local(k ~ "_local", type) }}
            else {{ from_instant("make_timestamptz(epoch_us(" ~ k ~ "_local - to_minutes(" ~ k ~ "_offset)))", type) }}
        end as {{ k }}_moment,
        case
            {% if cell.convention.half_converted %}
            when day({{ k }}_sure) <> month({{ k }}_sure) then 'half_converted'
            {% endif %}
            {% if cell.convention.order %}
            when coalesce({{ k }}_day_first, {{ k }}_month_first) is not null and {{ k }}_{{ cell.convention.order }} is null then 'other_order'
            {% else %}
            when {{ k }}_day_first <> {{ k }}_month_first then 'either_order'
            {% endif %}
        end as {{ k }}_fault,
    {% endif %}
{%- endmacro %}

{% macro evidence(cell) -%}
    {% set k = cell.key %}
    {
        day_first: count({{ k }}_day_first) filter ({{ k }}_month_first is null),
        month_first: count({{ k }}_month_first) filter ({{ k }}_day_first is null),
        either: count(*) filter ({{ k }}_day_first is not null and {{ k }}_month_first is not null),
        sure_late: count(*) filter (day({{ k }}_sure) > 12)
    }
{%- endmacro %}
