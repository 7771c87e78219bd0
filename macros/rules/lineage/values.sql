{#
What an expression holds:
  kind        money, quantity, undeclared, untraced, nothing (0 or NULL) or sign (1 or -1)
  id          the same for two columns that are equal on every row; for a constant, its SQL, as 'INR'
  currency    for money, the id of its currency
  declared    for money, the codes and currency columns that were declared for what went into it
  is_scaled   for money, whether it has been multiplied by something that may be a rate of exchange
  is_multiple for money, whether it has been multiplied by a count, or is a share of an amount
  origin      for a declared currency column, its table and name
  names       for money, the columns that it is made from
  factors     for money, how many columns they have been multiplied by; 2 stands for any more
#}
{% macro traced_value(text, scope) %}
    {% set re = modules.re %}
    {% set text = re.sub(' ?:: ?\\w+( precision| varying)?( #\\d+)?| filter #\\d+| (ignore|respect) nulls', '', text).strip() %}
    {% if re.fullmatch('[-+ ]*(0*\\.?0+|null)', text) %}
        {{ return({'kind': 'nothing'}) }}
    {% elif re.fullmatch('[-+ ]*1(\\.0*)?', text) %}
        {{ return({'kind': 'sign'}) }}
    {% elif re.fullmatch("'\\w{3}'", text) %}
        {{ return({'kind': 'undeclared', 'id': text | upper}) }}
    {% elif re.fullmatch('[^\\W\\d][\\w.]*', text) %}
        {{ return(scope.columns.get(text.replace('quoted__', '').split('.')[-2:] | join('.'), {'kind': 'untraced'})) }}
    {% elif re.fullmatch('[\\d.]+', text) %}
        {{ return({'kind': 'undeclared', 'is_literal': true, 'is_whole': text.isdigit() and text | int <= 12}) }}
    {% elif re.search("''|[<>=|]|\\b(and|or|not|is|in|like|between)\\b", text) %}
        {{ return({'kind': 'undeclared'}) }}
    {% endif %}

    {% set terms = re.split("(?<=[\\w']) ?[-+]", text) %}
    {% set factors = re.split('(\\*|//?|%)', text) %}
    {% set call = re.fullmatch('([\\w.]+) (#\\d+)(?: over (\\S+))?', text) %}
    {% if terms | length > 1 %}
        {{ return(crossfoot.combined(crossfoot.traced_values(terms, scope))) }}
    {% elif factors | length > 1 %}
        {{ return(crossfoot.traced_product(crossfoot.traced_values(factors[::2], scope), ['*'] + factors[1::2])) }}
    {% elif text.startswith(('-', '+')) %}
        {{ return(crossfoot.traced_value(text[1:], scope)) }}
    {% elif text in scope.texts and crossfoot.is_query(scope.texts[text]) %}
        {% set first = crossfoot.traced_query(scope.texts[text], scope) | first | default({'kind': 'untraced'}) %}
        {{ return(crossfoot.from_other_rows(first)) }}
    {% elif text in scope.texts and ',' not in scope.texts[text] %}
        {{ return(crossfoot.traced_value(scope.texts[text], scope)) }}
    {% elif call %}
        {{ return(crossfoot.traced_call(call.group(1), scope.texts[call.group(2)], call.group(3), scope)) }}
    {% endif %}
    {{ return({'kind': 'untraced'}) }}
{% endmacro %}


{% macro traced_values(texts, scope) %}
    {% set values = [] %}
    {% for text in texts %}
        {% do values.append(crossfoot.traced_value(text, scope)) %}
    {% endfor %}
    {{ return(values) }}
{% endmacro %}


{% macro traced_call(name, text, window, scope) %}
    {% set arguments = modules.re.sub('^distinct | order by .*| as .*', '', text).split(',') %}
    {% if name in ('count', 'count_if', 'countif', 'row_number', 'rank', 'dense_rank') %}
        {{ return({'kind': 'quantity', 'is_whole': true}) }}
    {% elif name == 'sign' %}
        {{ return({'kind': 'sign'}) }}
    {% elif name == 'case' %}
        {% set results = modules.re.findall('\\b(?:then|else)\\b(.*?)(?=\\b(?:when|else)\\b|$)', text) %}
        {{ return(crossfoot.combined(crossfoot.traced_values(results, scope))) }}
    {% elif name in ('cast', 'try_cast', 'upper', 'trim', 'nullif', 'abs', 'round', 'floor', 'ceil', 'ceiling', 'trunc') %}
        {{ return(crossfoot.traced_value(arguments[0], scope)) }}
    {% endif %}

    {% set values = crossfoot.traced_values(arguments, scope) %}
    {% if name in ('coalesce', 'ifnull') %}
        {#- A default stands in only where there is no currency, and so no amount. -#}
        {% set ids = values[:-1] if (values[-1].id or '').startswith("'") else values %}
        {{ return(dict(crossfoot.combined(values), id=crossfoot.either_id(ids | map(attribute='id') | list))) }}
    {% elif name in ('greatest', 'least', 'if') %}
        {{ return(crossfoot.combined(values[1:] if name == 'if' else values)) }}
    {% elif name in (
        'sum', 'min', 'max', 'avg', 'any_value', 'arbitrary', 'first', 'last', 'arg_min', 'arg_max', 'min_by', 'max_by',
        'lag', 'lead', 'first_value', 'last_value'
    ) %}
        {% set value = crossfoot.combined(values[:1]) %}
        {% set partition = modules.re.match('partition by (.*?)( order by | rows | range |$)', scope.texts.get(window, '')) %}
        {% set alike = crossfoot.traced_values(partition.group(1).split(',') if partition else [], scope) %}
        {#- A group that mixes currencies can have no currency column, but a window leaves it standing. -#}
        {{ return(crossfoot.from_other_rows(value) if window and value.currency not in alike | map(attribute='id') else value) }}
    {% endif %}
    {% set value = crossfoot.combined(values) %}
    {{ return(dict(value, is_scaled=true, factors=2) if value.kind == 'money' else {'kind': 'undeclared'}) }}
{% endmacro %}


{% macro traced_product(values, operators) %}
    {% set money = values | selectattr('kind', 'eq', 'money') | list %}
    {% set others = values | rejectattr('kind', 'in', ['money', 'sign']) | list %}
    {% if not money %}
        {% set is_plain = others | length < 2 and operators | unique | list == ['*'] %}
        {{ return(crossfoot.combined(values) if is_plain else {'kind': 'undeclared'}) }}
    {% endif %}
    {% set product = crossfoot.combined(money) %}
    {% if money | length > 1 or operators | unique | list != ['*'] or others | rejectattr('is_whole') | list %}
        {% do product.update(is_scaled=true) %}
    {% elif others %}
        {% do product.update(is_multiple=true) %}
    {% endif %}
    {% do product.update(factors=product.factors + others | rejectattr('is_literal') | list | length + 2 * (money | length - 1)) %}
    {{ return(product) }}
{% endmacro %}


{# The sum of several values, or a choice among them. #}
{% macro combined(values) %}
    {% set kinds = values | map(attribute='kind') | list %}
    {% set money = values | selectattr('kind', 'eq', 'money') | list %}
    {% if not money %}
        {% set kind = ['untraced', 'undeclared', 'quantity', 'sign'] | select('in', kinds) | first | default('nothing') %}
        {% set fractions = values | selectattr('kind', 'eq', 'quantity') | rejectattr('is_whole') | list %}
        {{ return({'kind': kind, 'is_whole': kind == 'quantity' and not fractions}) }}
    {% endif %}
    {% set besides = ['a quantity'] if 'quantity' in kinds else [] %}
    {{ return({
        'kind': 'money',
        'currency': crossfoot.either_id(money | map(attribute='currency') | list + besides),
        'declared': money | map(attribute='declared') | sum(start=besides) | unique | list,
        'is_scaled': money | selectattr('is_scaled') | list | length > 0,
        'is_multiple': money | selectattr('is_multiple') | list | length > 0,
        'names': money | map(attribute='names') | sum(start=[]),
        'factors': money | map(attribute='factors') | max,
    }) }}
{% endmacro %}


{% macro either_id(ids) %}
    {% if not ids | select | list %}
        {{ return(none) }}
    {% endif %}
    {% set ids = ids | map('default', '?', true) | list %}
    {{ return(ids[0] if ids | unique | list | length == 1 else local_md5(ids | join(' or '))) }}
{% endmacro %}


{% macro from_other_rows(value) %}
    {% set value = crossfoot.combined([value]) %}
    {% if value.kind == 'money' and not value.currency.startswith("'") %}
        {% do value.update(currency='that of other rows') %}
    {% endif %}
    {{ return(value) }}
{% endmacro %}
