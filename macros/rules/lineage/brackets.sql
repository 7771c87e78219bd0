{#
SQL as flat texts that regular expressions can take apart. The first is the outermost. In each, `#3` stands for the
bracket, or the body of the CASE, whose text is number 3.
#}
{% macro flattened(sql) %}
    {% set re = modules.re %}
    {% set plain = [] %}
    {% for token in re.findall("(?s)'(?:[^']|'')*'|\"(?:[^\"]|\"\")*\"|--[^\\n]*|/\\*.*?\\*/|[^'\"/-]+|.", sql | lower) %}
        {% if token.startswith("'") %}
            {#- Of all texts, only one that may be a currency's code matters. -#}
            {% do plain.append(token if token | length == 5 and token[1:4].isalpha() else "''") %}
        {% elif token.startswith('"') %}
            {% do plain.append('quoted__' ~ re.sub('\\W', '_', token[1:-1])) %}
        {% else %}
            {% do plain.append(' ' if token.startswith(('--', '/*')) else token) %}
        {% endif %}
    {% endfor %}

    {% set text = namespace(sql=plain | join) %}
    {% for pattern, replacement in [
        ('[\\s;#]+', ' '),
        (' ?\\. ?', '.'),
        ('\\bis not distinct from\\b', '='),
        ('\\bis distinct from\\b', '<>'),
        ('(?<![\\w.])(?<!\\bas )case\\b', 'case ('),
        ('(?<![\\w.])(?<!\\bas )end\\b', ')'),
    ] %}
        {% set text.sql = re.sub(pattern, replacement, text.sql) %}
    {% endfor %}

    {% set brackets, open = [[]], [0] %}
    {% for token in re.split('([][(){}])', text.sql) %}
        {% if token in ('(', '[', '{') %}
            {% do brackets[open[-1]].append(' #' ~ brackets | length ~ ' ') %}
            {% do open.append(brackets | length) %}
            {% do brackets.append([]) %}
        {% elif token in (')', ']', '}') and open | length > 1 %}
            {% do open.pop() %}
        {% else %}
            {% do brackets[open[-1]].append(token) %}
        {% endif %}
    {% endfor %}

    {% set texts = {} %}
    {% for tokens in brackets %}
        {% do texts.update({'#' ~ loop.index0: re.sub(' ?, ?', ',', (tokens | join).split() | join(' '))}) %}
    {% endfor %}
    {{ return(texts if open | length == 1 else {'#0': ''}) }}
{% endmacro %}


{% macro is_query(text) %}
    {{ return(modules.re.match('(select|with|from|values)\\b|#\\d+ (union|except|intersect|order|limit)\\b', text) is not none) }}
{% endmacro %}


{% macro traced_name(name) %}
    {{ return(modules.re.sub('\\W', '_', name.strip('"') | lower)) }}
{% endmacro %}
