create or replace view {{ retired }} as
select
    {% for name, type in old.items() %}
    {% if new.get(name) == type %}
    {{ name | identifier }}
    {%- else %}
    cast({{ refuse }}({{ (label ~ ' no longer has ' ~ name ~ ' as ' ~ type ~ '; create your view again') | literal }}) as {{ type }})
    {%- endif %} as {{ name | identifier }}{{ ',' if not loop.last }}
    {% endfor %}
from {{ view }}
