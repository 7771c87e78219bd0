-- How each column of a file's last record compares with the records above it. Only a sum makes the rest worth a look.
with own as not materialized (select * from {{ table }} where _file = {{ file | literal }}),

final as (select * from own order by _line desc limit 1),

sums as (
    select
        {% for field in amounts %}
        {% set name = field.name | identifier %}
        {% set currency = field.column.currency_column and field.column.currency_column | identifier %}
        {% set alike = "own." ~ currency ~ " = final." ~ currency if currency else "true" %}
        case
            when any_value(final.{{ name }}) <> 0 and any_value(final.{{ name }}) = sum(own.{{ name }}) filter ({{ alike }})
                then count(*) filter ({{ alike }} and own.{{ name }} <> 0)
            else 0
        end as {{ name }},
        {% endfor %}
    from own inner join final on own._line < final._line
)

select
    any_value(final._line),
    [
        {% for field in fields %}
        {% set name = field.name | identifier %}
        {% set digit = "regexp_matches(%s." ~ name ~ "::varchar, '\\d') is true" %}
        {
            is_filled: count(final.{{ name }}) > 0,
            has_digit: bool_and({{ digit % "final" }}),
            is_always_filled: count(own.{{ name }}) = count(*),
            always_has_digit: bool_and({{ digit % "own" }}),
            amounts_summed: {{ "coalesce(any_value(sums." ~ name ~ "), 0)" if field in amounts else 0 }}
        },
        {% endfor %}
    ]
from own
inner join final on own._line < final._line
inner join sums on {% for field in amounts %}sums.{{ field.name | identifier }} > 0{{ " or " if not loop.last }}{% endfor %}
