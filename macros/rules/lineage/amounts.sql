{#
What is known of a value that comes from money:
  currency       the id of its currency
  declared       the codes and currency columns that were declared for what went into it
  is_inferred    only names say that it is money, as with `amount_minor` beside `currency`
  is_untraced    something that cannot be followed went into it
  is_mixed       it adds amounts whose currencies may differ
  is_scaled      it has been multiplied by what may be a rate of exchange, so `currency` is only what it was in before
  unconverted    if scaled, the ids of the currencies that some part of it must still be in
  factors        if scaled, the ids of the columns that it was multiplied or divided by
  is_divided     it has been divided by a power of ten, so it may be in major units
  is_fractional  it has been multiplied or divided, and not cast to an integer since
  was_multiplied some select on its way has multiplied it, if only by a quantity
And within one select:
  is_multiple    it has been multiplied by a quantity
  names          the columns that it is made from
  rate_tables    the other tables that gave its factors
#}
{% macro traced_amount(name, currency, declared, is_inferred=false) %}
    {{ return({
        'kind': 'money', 'currency': currency, 'declared': [declared], 'is_inferred': is_inferred,
        'is_untraced': false, 'is_mixed': false, 'is_scaled': false, 'unconverted': [], 'factors': [],
        'is_divided': false, 'is_fractional': false,
        'is_multiple': false, 'names': [name], 'rate_tables': [],
    }) }}
{% endmacro %}


{# A choice among several values. #}
{% macro combined(values) %}
    {% set kinds = values | map(attribute='kind') | list %}
    {% set money = values | selectattr('kind', 'eq', 'money') | list %}
    {% if not money %}
        {% set kind = ['untraced', 'undeclared', 'quantity', 'sign'] | select('in', kinds) | first | default('nothing') %}
        {% set fractions = values | selectattr('kind', 'eq', 'quantity') | rejectattr('is_whole') | list %}
        {{ return({
            'kind': kind,
            'is_whole': kind == 'quantity' and not fractions,
            'is_power_of_ten': values | selectattr('is_power_of_ten') | list | length > 0,
            'is_below_one': values | selectattr('is_below_one') | list | length > 0,
            'varies_with': values | map(attribute='varies_with') | select | sum(start=[]) | unique | list,
        }) }}
    {% endif %}
    {% set besides = ['a quantity'] if 'quantity' in kinds else [] %}
    {% set value = {
        'kind': 'money',
        'currency': crossfoot.either_id(money | map(attribute='currency') | list + besides),
        'is_inferred': not money | rejectattr('is_inferred') | list,
    } %}
    {% for flag in ['is_untraced', 'is_mixed', 'is_scaled', 'is_divided', 'is_fractional', 'is_multiple', 'was_multiplied'] %}
        {% do value.update({flag: money | selectattr(flag) | list | length > 0}) %}
    {% endfor %}
    {% for field in ['declared', 'unconverted', 'factors', 'names', 'rate_tables'] %}
        {% do value.update({field: money | map(attribute=field) | sum(start=[]) | unique | list}) %}
    {% endfor %}
    {% do value.declared.extend(besides) %}
    {% if value.is_scaled %}
        {% do value.unconverted.extend(money | rejectattr('is_scaled') | map(attribute='currency') | list + besides) %}
    {% endif %}
    {% set has_two_scales = money | map(attribute='is_divided') | unique | list | length > 1 %}
    {{ return(dict(value, is_untraced=value.is_untraced or 'untraced' in kinds or has_two_scales)) }}
{% endmacro %}


{% macro traced_sum(values) %}
    {% set total = dict(crossfoot.combined(values), is_power_of_ten=false) %}
    {% set currencies = values | selectattr('kind', 'eq', 'money') | rejectattr('is_scaled') | map(attribute='currency') | unique | list %}
    {{ return(dict(total, is_mixed=true) if currencies | length > 1 else total) }}
{% endmacro %}


{% macro traced_product(values, operators) %}
    {% set money = values | selectattr('kind', 'eq', 'money') | list %}
    {% if not money %}
        {% set is_plain = values | rejectattr('kind', 'eq', 'sign') | list | length < 2 and operators | unique | list == ['*'] %}
        {% set value = crossfoot.combined(values) %}
        {{ return(value if is_plain or value.kind == 'untraced' else {'kind': 'undeclared', 'varies_with': value.varies_with}) }}
    {% endif %}

    {% set product = crossfoot.combined(money) %}
    {% set rates = money[1:] %}
    {% for value, operator in zip(values, operators) if value.kind != 'sign' %}
        {% if value.kind == 'money' %}
            {% do rates.extend([value] if operator != '*' else []) %}
        {% elif value.is_power_of_ten and operator in (['*'] if value.is_below_one else ['/', '//']) %}
            {% do product.update(is_divided=true, is_fractional=true) %}
        {% elif value.is_whole and operator == '*' %}
            {% do product.update(is_multiple=true) %}
        {% else %}
            {% do rates.append(value) %}
        {% endif %}
    {% endfor %}
    {% if rates and not product.is_scaled %}
        {#- Only a factor that varies with the amount's own currency can bring several currencies into one. -#}
        {% set looked_up_by = rates | rejectattr('is_whole') | map(attribute='varies_with') | select | sum(start=[]) %}
        {% set may_convert = crossfoot.constant_code(product.currency) or product.currency in looked_up_by %}
        {% do product.update(
            is_scaled=true,
            unconverted=[] if may_convert else [product.currency],
            rate_tables=rates | map(attribute='table') | select | reject('eq', money[0].table) | list
        ) %}
    {% endif %}
    {% set factors = product.factors + rates | map(attribute='id') | select | list %}
    {{ return(dict(product, is_fractional=true, factors=factors) if rates else product) }}
{% endmacro %}


{% macro from_other_rows(value) %}
    {% set value = crossfoot.combined([value]) %}
    {% for id in (value.unconverted if value.is_scaled else [value.currency]) if value.kind == 'money' and not crossfoot.constant_code(id) %}
        {% do value.update(is_mixed=true) %}
    {% endfor %}
    {{ return(value) }}
{% endmacro %}


{% macro not_understood(values, otherwise) %}
    {% set value = crossfoot.combined(values) %}
    {{ return(dict(value, is_untraced=true, is_fractional=true) if value.kind == 'money' else {'kind': otherwise}) }}
{% endmacro %}
