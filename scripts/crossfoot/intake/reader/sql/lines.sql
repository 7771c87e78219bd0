{#- Common table expressions that end in `lines`: each line's trimmed cells `_t0`, `_t1`, ..., and its `_role`. -#}
{% set blanks = "(" ~ " \t\n\r\u00a0\u202f\u3000\ufeff\u200b" | literal ~ " || chr(0))" %}

{% macro trimmed(cell) -%}
    case
        {% if grid.is_bare %}
        when {{ cell }} >= '!' and not ends_with({{ cell }}, ' ') then {{ cell }}
        {% endif %}
        when {{ cell }} >= '!' and {{ cell }} < '~' and unicode({{ cell }}[-1]) between 35 and 126 then {{ cell }}
        {% if grid.delimiter %}
        -- ="007" is how a sender stops a spreadsheet from dropping the zeros.
        when starts_with({{ cell }}, '="') and ends_with({{ cell }}, '"')
            then nullif(trim(regexp_replace({{ cell }}, '^="([^"]*)"$', '\1'), {{ blanks }}), '')
        {% endif %}
        else nullif(trim({{ cell }}, {{ blanks }}), '')
    end
{%- endmacro %}

{% macro are_blank(indexes) -%}
    trim(concat(''{% for index in indexes %}, _c{{ index }}{% endfor %}), {{ blanks }}) = ''
{%- endmacro %}

{% macro holds(condition) -%}
    (({{ condition }}
    ) is true)
{%- endmacro %}

{% macro any_uncomputed(indexes) -%}
    'u' in (''{% for index in indexes %}, _kinds[{{ index + 1 }}]{% endfor %})
{%- endmacro %}

cells as (
    {% if grid.first_line %}
    select *, rowid + {{ grid.first_line }} as _line from {{ table }}
    {% else %}
    select * from {{ table }}
    {% endif %}
    {% if titles %}
    union all
    values
    {% for line, cells, _ in titles %}
        ({% for index in range(grid.width) %}{{ (cells[index] if index < cells | length else none) | literal }}, {% endfor %}{{ line }}){{ "," if not loop.last }}
    {% endfor %}
    {% endif %}
),

trimmed as (
    select
        {% for index in used %}
        {% if empty_values(index) %}
        case when {{ trimmed("_c" ~ index) }} not in ({{ empty_values(index) | map("literal") | join(", ") }}) then {{ trimmed("_c" ~ index) }} end
        {% else %}
        {{ trimmed("_c" ~ index) }}
        {% endif %} as _t{{ index }},
        {% endfor %}
        *
    from cells
),

named as (
    select
        {% for name, cell in names.items() %}
        {{ "_t" ~ cell.index if cell.index is not none else cell.text | literal }} as {{ name | identifier }},
        {% endfor %}
        *
    from trimmed
),

marked as (
    select
        {% for mark in rules.marks %}
        case
            {% if grid.delimiter %}
            when {{ are_blank(range(grid.width)) }} then false
            {% endif %}
            {% if mark.among == "titles" and grid.header.exists %}
            when _line > {{ grid.header_line }} then false
            {% elif mark.among == "rows" %}
            when _line <= {{ grid.header_line }} then false
            {% endif %}
            when {{ holds(mark.condition) }} then true
            else false
        end as _m{{ loop.index0 }},
        {% endfor %}
        *
    from named
),

{{ "sorted" if headings else "lines" }} as (
    select
        *,
        {% if has_width %}
        case {% for index in range(grid.width) | reverse %}when _c{{ index }} is not null then {{ index + 1 }} {% endfor %}else 0 end as _width,
        {{ "not " ~ are_blank(range(width, grid.width)) if width and width < grid.width else "false" }} as _overflows,
        {{ "coalesce(_c" ~ (width - 1) ~ ", '') = ''" if width else "false" }} as _ends_empty,
        {% else %}
        0 as _width, false as _overflows, false as _ends_empty,
        {% endif %}
        case
            {% if grid.delimiter %}
            when not (_c0 >= '!' and _c0 < '~') and {{ are_blank(range(grid.width)) }} then 'blank'
            {% endif %}
            {% if grid.has_uncomputed %}
            when _line > {{ grid.header_line }} and {{ any_uncomputed(tested) }} then 'uncomputed'
            {% endif %}
            {% for mark in rules.marks %}
            {% if grid.has_uncomputed %}
            when _m{{ loop.index0 }} and {{ any_uncomputed(of_controls) }} then 'uncomputed'
            {% endif %}
            when _m{{ loop.index0 }} then if(_line <= {{ grid.header_line }}, 'title', 'control')
            {% endfor %}
            when _line <= {{ skip_lines }} then 'title'
            {% if likeness %}
            -- A record above the header, as after sorting the whole file, must not pass for a title.
            when _line <= {{ grid.header_line }} and {{ "_c" ~ (width - 1) }} is not null
                {{ "and " ~ are_blank(range(width, grid.width)) if width < grid.width }}
                and 0 {% for index in likeness %} + (_t{{ index }} is not null)::int{% endfor %} > {{ likeness | length / 2 }}
                {% for index, pattern in likeness.items() %}
                and coalesce(regexp_full_match(_t{{ index }}, {{ pattern | literal }}), true)
                {% endfor %}
                then 'stray'
            {% endif %}
            when _line <= {{ grid.header_line }} then 'title'
            {% if rules.pass_over %}
            when {{ holds(rules.pass_over) }} then 'passed'
            {% endif %}
            {% if rules.records %}
            when not {{ holds(rules.records) }} then 'unmatched'
            {% else %}
            {% if rules.dataset and grid.totals_line %}
            when _line = {{ grid.totals_line }} then 'totals'
            {% endif %}
            {% if repeats %}
            when {% for index in repeats %}_c{{ index }} = {{ grid.header.names[index] | literal }}{{ " and " if not loop.last }}{% endfor %} then 'header'
            {% endif %}
            {% endif %}
            {% if grid.has_uncomputed %}
            when {{ any_uncomputed(of_records) }} then 'uncomputed'
            {% endif %}
            {% for role, objection in objections.items() %}
            when {{ objection.condition }} then '{{ role }}'
            {% endfor %}
            else 'record'
        end as _role
    from marked
)
{% if headings %}
-- A total ends its group. Lines that follow it may be those of an outer one, and must not take the inner one's name.
, lines as (
    select
        {% for index in headings %}
        nullif(last_value(case
            when _role not in ('passed', 'control') or _t{{ index }} is null then null
            when {{ are_blank(range(grid.width) | reject("eq", index)) }} then _t{{ index }}
            when regexp_matches(_t{{ index }}, {{ subtotal | literal }}) then ''
        end ignore nulls) over (order by _line), '') as _h{{ index }},
        {% endfor %}
        *
    from sorted
)
{% endif %}
