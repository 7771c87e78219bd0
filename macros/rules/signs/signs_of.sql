{% macro signs_of(side, given) %}
    {% set declared = side.datasets | map(attribute='meta.crossfoot.signs') | select | list %}
    {% set signs = dict(declared[0]) if declared | length == 1 else {} %}
    {% for name, value in given.items() if value is not none %}
        {% do signs.update({name: value}) %}
    {% endfor %}

    {% set kinds = [] %}
    {% for direction in ['inflows', 'outflows', 'either'] %}
        {% do kinds.extend(crossfoot.listed(signs.get(direction))) %}
    {% endfor %}
    {% if not (signs.get('kind') and signs.get('amount') and kinds) %}
        {% do crossfoot.refuse(
            'kind', 'give `kind`, `amount`, `inflows` and `outflows`, or declare `signs` on one upstream dataset'
        ) %}
    {% elif kinds | unique(case_sensitive=true) | list | length < kinds | length %}
        {% do crossfoot.refuse('inflows', 'list each kind once, under `inflows`, `outflows` or `either`') %}
    {% elif signs.written not in ('signed', 'unsigned', 'inverted') %}
        {% do crossfoot.refuse('written', 'write signed, unsigned or inverted; found ' ~ signs.written) %}
    {% endif %}

    {% set amount = crossfoot.column_of(side, signs.amount, 'amount', ['integer', 'decimal']) %}
    {% set is_quantity = crossfoot.traced_column(side, amount).kind in ('quantity', 'sign') %}
    {{ return(dict(
        signs,
        kind=crossfoot.column_of(side, signs.kind, 'kind', ['text']).sql,
        amount=amount.sql,
        money=amount.name if crossfoot.is_minor_units(amount) and not is_quantity else none
    )) }}
{% endmacro %}
