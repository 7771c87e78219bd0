{#
What an expression holds:
  kind        money (see amounts.sql), quantity, undeclared, untraced, nothing (0 or NULL) or sign (1 or -1)
  id          the same for two columns that are equal on every row; for a constant, its SQL, as 'INR'
  origin      for a declared currency column, its table and name
  copies      the dataset and column of which it holds the values unchanged; in a union, those of each branch
  varies_with for a number, the ids of the columns that it was looked up by or stands beside
#}
{% macro traced_value(text, scope) %}
    {% set re = modules.re %}
    {% set whole = re.fullmatch('((?:\\w+ )?#\\d+|[\\w.]+) ?:: ?(?:big|huge)?int(?:eger|\\d)?', text.strip()) %}
    {% if whole %}
        {{ return(dict(crossfoot.traced_value(whole.group(1), scope), is_fractional=false)) }}
    {% endif %}
    {% set text = re.sub(' ?:: ?\\w+( precision| varying)?( #\\d+)?| (ignore|respect) nulls', '', text).strip() %}
    {% if re.fullmatch('[-+ ]*(0*\\.?0+|null)', text) %}
        {{ return({'kind': 'nothing'}) }}
    {% elif re.fullmatch('[-+ ]*1(\\.0*)?', text) %}
        {{ return({'kind': 'sign'}) }}
    {% elif re.fullmatch("'\\w{3}'", text) %}
        {{ return({'kind': 'undeclared', 'id': text | upper}) }}
    {% elif re.fullmatch('[^\\W\\d][\\w.]*', text) %}
        {% set column = scope.columns.get(text.replace('quoted__', '').split('.')[-2:] | join('.'), {'kind': 'untraced'}) %}
        {% set beside = scope.columns.values() | selectattr('table', 'eq', column.table) | map(attribute='id') | list if column.table else [] %}
        {{ return(column if column.kind == 'money' else dict(column, varies_with=beside or column.get('varies_with', []))) }}
    {% elif re.fullmatch('[\\d._]+(e-?\\d+)?', text) %}
        {% set size = text | float %}
        {{ return({
            'kind': 'undeclared', 'is_power_of_ten': text.split('e')[0].strip('0._') == '1', 'is_below_one': size < 1
        }) }}
    {% elif re.search("''|[<>=|]|\\b(and|or|not|is|in|like|between)\\b", text) %}
        {{ return({'kind': 'undeclared'}) }}
    {% endif %}

    {% set terms = re.split("(?<=[\\w']) ?[-+]", text) %}
    {% set factors = re.split('(\\*|//?|%)', text) %}
    {% set call = re.fullmatch('([\\w.]+) (#\\d+)(?: filter (#\\d+))?(?: over (\\S+))?', text) %}
    {% if terms | length > 1 %}
        {{ return(crossfoot.traced_sum(crossfoot.traced_values(terms, scope))) }}
    {% elif factors | length > 1 %}
        {{ return(crossfoot.traced_product(crossfoot.traced_values(factors[::2], scope), ['*'] + factors[1::2])) }}
    {% elif text.startswith(('-', '+')) %}
        {{ return(dict(crossfoot.traced_value(text[1:], scope), copies=[])) }}
    {% elif text in scope.texts and crossfoot.is_query(scope.texts[text]) %}
        {% set first = crossfoot.traced_query(scope.texts[text], scope) | first | default({'kind': 'untraced'}) %}
        {{ return(crossfoot.from_other_rows(first)) }}
    {% elif text in scope.texts and ',' not in scope.texts[text] %}
        {{ return(crossfoot.traced_value(scope.texts[text], scope)) }}
    {% elif call %}
        {% set within = crossfoot.scope_where(scope.texts.get(call.group(3), '').removeprefix('where '), scope) %}
        {{ return(crossfoot.traced_call(call.group(1), scope.texts[call.group(2)], call.group(4), within)) }}
    {% endif %}
    {% set parts = scope.texts[text].split(',') if text in scope.texts else re.findall('[#\\w.]+', text) | reject('eq', text) | list %}
    {{ return(crossfoot.not_understood(crossfoot.traced_values(parts, scope), 'untraced')) }}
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
    {% if name in ('count', 'count_if', 'countif', 'row_number', 'rank', 'dense_rank', 'date_diff', 'datediff', 'length') %}
        {{ return({'kind': 'quantity', 'is_whole': true}) }}
    {% elif name == 'sign' %}
        {{ return({'kind': 'sign'}) }}
    {% elif name == 'case' %}
        {{ return(crossfoot.traced_case(text, scope)) }}
    {% elif name == 'if' and arguments | length == 3 %}
        {{ return(crossfoot.traced_case('when {} then {} else {}'.format(*arguments), scope)) }}
    {% elif name in ('power', 'pow') and arguments[0] in ('10', '10.0') %}
        {{ return({'kind': 'undeclared', 'is_power_of_ten': true, 'is_below_one': '-' in arguments[-1]}) }}
    {% elif name in ('cast', 'try_cast') and modules.re.search(' as (big|huge)?int(eger|\\d)?$', text) %}
        {{ return(dict(crossfoot.traced_value(arguments[0], scope), is_fractional=false)) }}
    {% elif name == 'nullif' %}
        {{ return(dict(crossfoot.traced_value(arguments[0], scope), id=none, copies=[])) }}
    {% elif name in ('cast', 'try_cast') %}
        {{ return(crossfoot.traced_value(arguments[0], scope)) }}
    {% elif name in ('upper', 'trim', 'abs', 'round', 'floor', 'ceil', 'ceiling', 'trunc') %}
        {{ return(dict(crossfoot.traced_value(arguments[0], scope), copies=[])) }}
    {% endif %}

    {% set values = crossfoot.traced_values(arguments, scope) %}
    {% if name in ('coalesce', 'ifnull') %}
        {% set value = dict(crossfoot.combined(values), id=crossfoot.either_id(values | map(attribute='id') | list)) %}
        {#- A rate that falls back on one number leaves some currencies as they were. -#}
        {{ return(value if value.kind == 'money' or values[-1].varies_with or values[-1].kind == 'nothing' else dict(value, varies_with=[])) }}
    {% elif name in ('greatest', 'least') %}
        {{ return(crossfoot.combined(values)) }}
    {% elif name in (
        'sum', 'min', 'max', 'avg', 'any_value', 'arbitrary', 'first', 'last', 'arg_min', 'arg_max', 'min_by', 'max_by',
        'lag', 'lead', 'first_value', 'last_value'
    ) %}
        {% set value = dict(crossfoot.combined(values[:1]), varies_with=[]) %}
        {% set partition = modules.re.match('partition by (.*?)( order by | rows | range |$)', scope.texts.get(window, '')) %}
        {% set alike = crossfoot.traced_values(partition.group(1).split(',') if partition else [], scope) %}
        {#- A group that mixes currencies can have no currency column, but a window leaves it standing. -#}
        {{ return(crossfoot.from_other_rows(value) if window and value.currency not in alike | map(attribute='id') else value) }}
    {% endif %}
    {{ return(crossfoot.not_understood(values, 'undeclared')) }}
{% endmacro %}


{% macro traced_case(text, scope) %}
    {% set operand = modules.re.split('\\bwhen\\b', text)[0].strip() %}
    {% set plain, narrowed = [], [] %}
    {% for condition, result in modules.re.findall('\\b(?:when\\b(.*?)\\bthen|else)\\b(.*?)(?=\\b(?:when|else)\\b|$)', text) %}
        {% set within = crossfoot.scope_where((operand ~ ' = ' if operand else '') ~ condition.strip(), scope) %}
        {% do plain.append(crossfoot.traced_value(result, scope)) %}
        {% do narrowed.append(plain[-1] if within is sameas scope else crossfoot.traced_value(result, within)) %}
    {% endfor %}
    {% set value = crossfoot.combined(narrowed) %}
    {% if value.kind != 'money' %}
        {% set asked = modules.re.findall('[^\\W\\d][\\w.]*', text) | select('in', scope.columns) | list %}
        {% set ids = crossfoot.traced_values(asked, scope) | map(attribute='id') | list %}
        {{ return(dict(crossfoot.combined(plain), varies_with=crossfoot.combined(plain).get('varies_with', []) + ids)) }}
    {% endif %}
    {{ return(value if value.is_scaled or crossfoot.constant_code(value.currency) else crossfoot.combined(plain)) }}
{% endmacro %}


{% macro either_id(ids) %}
    {% if not ids | select | list %}
        {{ return(none) }}
    {% endif %}
    {% set ids = ids | map('default', '?', true) | list %}
    {{ return(ids[0] if ids | unique | list | length == 1 else local_md5(ids | join(' or '))) }}
{% endmacro %}


{% macro constant_code(id) %}
    {{ return(id.strip("'") if id and id.startswith("'") else none) }}
{% endmacro %}
