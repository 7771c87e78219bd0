{# The model's `matching` settings, checked, with SQL for each of an item's facts on each side. #}
{% macro matching_terms(source, target, open_items) %}
    {% set given = crossfoot.matching_of(model) %}
    {% if given is not mapping %}
        {% do crossfoot.refuse('meta.crossfoot.matching', 'give its `key`, `amount` and `date` in the YAML of this model') %}
    {% endif %}
    {% for setting in ['key', 'amount', 'date'] if not given.get(setting) %}
        {% do crossfoot.refuse(setting, 'name its column under `matching`') %}
    {% endfor %}
    {% set sides = {
        'source': crossfoot.side('source', source, given.get('source_names')),
        'target': crossfoot.side('target', target),
    } %}
    {% set currencies = crossfoot.currencies_of(sides.source, sides.target, given.get('currency'), given.amount, is_amount=true) %}
    {% set passes = crossfoot.passes_of(given.get('passes')) %}
    {% set by = crossfoot.shared_key(sides.source, sides.target, crossfoot.listed(given.get('by')) | map('lower') | reject('eq', 'currency') | list, 'by') %}
    {% set equal = crossfoot.shared_key(sides.source, sides.target, passes | map(attribute='equal', default=[]) | sum(start=[]), 'equal') %}
    {% set batches = passes | map(attribute='batch', default=none) | select | list %}
    {% for column in by if column.name in crossfoot.names_that_match_gives() %}
        {% do crossfoot.refuse('by', 'the model has a column `' ~ column.name ~ '` of its own; rename that of the two sides') %}
    {% endfor %}
    {% for setting, names in [('text', crossfoot.listed(given.get('text')) if given.get('text') is not mapping else []), ('batch', batches)] %}
        {% for name in names if name | lower not in sides.source.columns %}
            {% do crossfoot.column_of(sides.target, name, setting) %}
        {% endfor %}
    {% endfor %}

    {% set own = (equal | map(attribute='name') | list + batches | map('lower') | list) | unique | list %}
    {% for pass in passes %}
        {% do pass.update(columns=[]) %}
        {% for name in pass.get('equal', []) + crossfoot.listed(pass.get('batch')) %}
            {% do pass.columns.append('own_' ~ (own.index(name | lower) + 1)) %}
        {% endfor %}
    {% endfor %}

    {% set terms = {'sides': sides, 'passes': passes, 'by': by | map(attribute='name') | list, 'own': own, 'has_currency': currencies.is_known} %}
    {% for role, side in sides.items() %}
        {% set named = crossfoot.nodes_named(side.relation) %}
        {% do side.update(name=named[0].name | replace('_', ' ') if named else 'the ' ~ role) %}
        {% do side.update(select=crossfoot.items_of(side, crossfoot.quoted_text(role), currencies[role], given, terms)) %}
    {% endfor %}
    {% do terms.update(passes_digest='|' ~ local_md5(tojson(passes, sort_keys=true))[:8]) %}
    {% set selects = [sides.source.select, sides.target.select] %}
    {% if open_items %}
        {% do selects.append(crossfoot.items_brought_forward(open_items, currencies, given, terms)) %}
    {% endif %}
    {{ return(dict(terms, rows=selects | join('\nunion all\n'), recorded=crossfoot.recorded_matches())) }}
{% endmacro %}


{% macro names_that_match_gives() %}
    {{ return([
        'side', 'key', 'status', 'match_id', 'pass', 'reason', 'day', 'amount_minor', 'narrative', 'difference_minor', 'cleared_on',
        'age_days', 'is_on_amount_alone', 'suggestions', 'line', 'as_at',
    ]) }}
{% endmacro %}


{% macro items_of(side, role, currency, given, terms) %}
{%- set key, text = [], [] -%}
{%- for name in crossfoot.required_names(given.key.get(side.role) if given.key is mapping else given.key, 'key') -%}
    {%- set column = crossfoot.column_of(side, name, 'key', ['text', 'integer', 'decimal', 'date', 'timestamp', 'timestamptz', 'uuid']) -%}
    {%- do key.append(crossfoot.as_text(column.sql) if column.family.startswith('time') else 'cast(' ~ column.sql ~ ' as varchar)') -%}
{%- endfor -%}
{%- set is_by_side = given.get('text') is mapping -%}
{%- for name in crossfoot.listed(given.text.get(side.role) if is_by_side else given.get('text')) if is_by_side or name | lower in side.columns -%}
    {%- do text.append("nullif(cast(" ~ crossfoot.column_of(side, name, 'text').sql ~ " as varchar), '')") -%}
{%- endfor -%}
{%- set dated_by = given.date.get(side.role, '') if given.date is mapping else given.date -%}
{%- set amount, time = crossfoot.amount_of(side, given.amount), crossfoot.time_of(side, dated_by, 'date') -%}
select
    cast({{ role }} as varchar) as side,
    {% if key | length == 1 %}{{ key[0] }}{% else %}concat_ws('|', coalesce({{ key | join(", ''), coalesce(") }}, '')){% endif %} as item_key,
    {{ time if side.columns[dated_by | lower].family == 'date' else crossfoot.date_by_cutoff(time) }} as item_day,
    {{ 'cast(' ~ amount ~ ' as bigint)' if side.columns[given.amount | lower].family == 'integer' else crossfoot.whole_number(amount) }} as amount_minor,
    cast({{ currency }} as varchar) as currency,
    {%- for name in terms.by %}
        cast({{ crossfoot.column_of(side, name, 'by').sql }} as varchar) as by_{{ loop.index }},
    {%- endfor %}
    {%- for name in terms.own %}
        nullif(cast({{ side.columns[name].sql if name in side.columns else 'null' }} as varchar), '') as own_{{ loop.index }},
    {%- endfor %}
    cast({% if text %}concat_ws(' | ', {{ text | join(', ') }}){% else %}''{% endif %} as varchar) as narrative
from {{ crossfoot.standalone(side.rows) }}
{% endmacro %}


{# They have the columns that the model gives, whatever those of the two sides are called. #}
{% macro items_brought_forward(relation, currencies, given, terms) %}
    {% set side = crossfoot.side('table of open items', relation) %}
    {% set currency = currencies.target if currencies.is_constant else crossfoot.column_of(side, 'currency', 'open_items').sql %}
    {% set role = 'lower(' ~ crossfoot.column_of(side, 'side', 'open_items', ['text']).sql ~ ')' %}
    {% if currencies.is_known and 'currency' in side.columns %}
        {% set currency = side.columns.currency.sql %}
    {% endif %}
    {{ return(crossfoot.items_of(side, role, currency, {'key': 'key', 'amount': 'amount_minor', 'date': 'day', 'text': 'narrative'}, terms)) }}
{% endmacro %}


{% macro kinds_of_pass() %}
    {{ return({
        'zero': {},
        'reference': {'within_days': 180},
        'reference_sums': {'within_days': 180},
        'columns': {'within_days': 180, 'equal': []},
        'amount': {'within_days': 3},
        'equal_items': {'within_days': 3, 'most_items': 20, 'same_name': false},
        'total': {'within_days': 5, 'batch': none},
        'reversal': {'within_days': 35},
        'rivals': {'within_days': 14, 'suggest': true},
        'difference': {'within_days': 5, 'tolerance': 100, 'percent': 5, 'suggest': true},
        'subset': {'within_days': 5, 'most_items': 3, 'suggest': true},
    }) }}
{% endmacro %}


{% macro default_passes() %}
    {{ return([
        'zero', 'reference', 'reference_sums', 'amount', {'kind': 'equal_items', 'same_name': true}, 'total',
        {'kind': 'amount', 'within_days': 5}, 'reversal', {'kind': 'amount', 'within_days': 5}, {'kind': 'equal_items', 'within_days': 5},
        'rivals', 'difference', 'subset',
    ]) }}
{% endmacro %}


{# Each with all its settings. Those that suggest come last, since they work on what is left. #}
{% macro passes_of(given) %}
    {% set kinds, passes = crossfoot.kinds_of_pass(), [] %}
    {% for each in crossfoot.listed(crossfoot.default_passes() if given is none else given) %}
        {% set own = each if each is mapping else {'kind': each} %}
        {% if own.get('kind') not in kinds | list %}
            {% do crossfoot.refuse('passes', 'the `kind` of each is one of ' ~ kinds | join(', ') ~ '; found ' ~ each) %}
        {% endif %}
        {% set defaults = dict({'kind': none, 'name': own.kind, 'where': none, 'suggest': false}, **kinds[own.kind]) %}
        {% set pass = dict(defaults, **own) %}
        {% for name, value in own.items() %}
            {% if name not in defaults %}
                {% do crossfoot.refuse('passes', 'a pass of the kind ' ~ own.kind ~ ' takes ' ~ defaults | join(', ') ~ '; found `' ~ name ~ '`') %}
            {% elif defaults[name] is boolean and value is not boolean %}
                {% do crossfoot.refuse('passes', '`' ~ name ~ '` is true or false; found ' ~ value) %}
            {% elif defaults[name] is integer and defaults[name] is not boolean %}
                {% do pass.update({name: crossfoot.whole_argument(value, name)}) %}
            {% endif %}
        {% endfor %}
        {% if defaults.suggest and not pass.suggest %}
            {% do crossfoot.refuse('passes', 'what the kind ' ~ own.kind ~ ' finds is a guess, so it can only suggest') %}
        {% elif pass.name in ('manual', 'confirmed') or not modules.re.fullmatch('[a-z][a-z0-9_]*', pass.name | string) %}
            {% do crossfoot.refuse('passes', 'a `name` is a lower-case word other than manual and confirmed; found ' ~ pass.name) %}
        {% elif own.kind == 'subset' and pass.most_items not in (2, 3, 4) %}
            {% do crossfoot.refuse('passes', 'the `most_items` of a subset is 2, 3 or 4') %}
        {% elif own.kind == 'columns' %}
            {% do pass.update(equal=crossfoot.required_names(pass.equal, 'equal')) %}
        {% endif %}
        {% do passes.append(pass) %}
    {% endfor %}
    {% if not passes | rejectattr('suggest') | list %}
        {% do passes.append(crossfoot.passes_of(['zero'])[0]) %}
    {% endif %}
    {{ return(passes | rejectattr('suggest') | list + passes | selectattr('suggest') | list) }}
{% endmacro %}
