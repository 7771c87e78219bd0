{# What the DAG cannot show: a raw read in a node that also calls the macro. The wrapper sees it in the SQL that runs. #}
{% macro refuse_raw_reads_beside() %}
    {%- set is_bare_build = execute and flags.WHICH in ('build', 'run', 'test', 'snapshot') and not env_var('CROSSFOOT_LANDING', '') -%}
    {%- set is_checked = model.resource_type in ('model', 'snapshot', 'test', 'function') and not model.get('test_metadata') -%}
    {%- if not is_bare_build or not is_checked or context.get('crossfoot_has_looked') -%}
        {{- return(none) -}}
    {%- endif -%}
    {%- do context.update({'crossfoot_has_looked': true}) -%}
    {%- set suspects = [] -%}
    {%- for dataset in crossfoot.feed_datasets() -%}
        {%- set by_name = modules.re.search('(?i)[.]\\s*"?' ~ modules.re.escape(dataset.identifier) ~ '\\b', model.raw_code) -%}
        {%- if by_name or not crossfoot.only_passed_to(['current_version', 'history'] + crossfoot.column_readers(), model, dataset) -%}
            {%- do suspects.append(dataset) -%}
        {%- endif -%}
    {%- endfor -%}
    {%- if suspects -%}
        {#- A macro cannot see the SQL around it, so the node is rendered once more, with nothing written twice. #}
        {%- set real_run_query, results = context['run_query'], dict(context['_sql_results']) -%}
        {%- do context.update({'run_query': crossfoot.run_query_again, 'crossfoot_queries': []}) -%}
        {%- set queries = [render(model.raw_code)] + context['crossfoot_queries'] -%}
        {%- do context.update({'run_query': real_run_query}) -%}
        {%- do context['_sql_results'].update(results) -%}
        {%- for dataset in suspects -%}
            {%- for query in queries if crossfoot.reads_raw(query, dataset) -%}
                {%- do exceptions.raise_compiler_error('UNGUARDED_READ (pipeline): ' ~ crossfoot.raw_read_message(model, dataset)) -%}
            {%- endfor -%}
        {%- endfor -%}
    {%- endif -%}
{% endmacro %}

{% macro run_query_again(sql) %}
    {%- do context['crossfoot_queries'].append(sql) -%}
    {%- set writes = modules.re.match('(?i)\\s*(insert|update|delete|merge|truncate|create|drop|alter|copy)\\b', crossfoot.code_of(sql)) -%}
    {{- return(none if writes else dbt.run_query(sql)) -}}
{% endmacro %}

{% macro code_of(sql) %}
    {%- set guarded = '/\\* crossfoot (?:current|past|history) .*?/\\* crossfoot end \\*/' -%}
    {{- return(modules.re.sub('(?s)("[^"]*")|' ~ guarded ~ "|--[^\\n]*|/\\*.*?\\*/|'[^']*'", '\\1 ', sql)) -}}
{% endmacro %}

{% macro reads_raw(sql, dataset) %}
    {%- set re, code = modules.re, crossfoot.code_of(sql) -%}
    {%- if re.search('(?i)\\bdescribe\\b|\\blimit\\s+0[\\s;]*$', code) -%}
        {{- return(false) -}}
    {%- endif -%}
    {%- set database = '"?%s"?\\s*[.]\\s*' | format(re.escape(dataset.database)) -%}
    {%- set table = '"?%s"?\\s*[.]\\s*"?%s\\b' | format(re.escape(dataset.schema), re.escape(dataset.identifier)) -%}
    {#- Anywhere else, two parts could be an alias and its column. #}
    {%- set after = '(?<!distinct )\\b(?:from|join)[\\s(]+' -%}
    {{- return(re.search('(?i)(?:' ~ after ~ '|(?<!\\w)' ~ database ~ ')' ~ table, code) is not none) -}}
{% endmacro %}

{% macro column_readers() %}
    {{- return(['signed_amount', 'star', 'get_columns_in_relation', 'get_filtered_columns_in_relation']) -}}
{% endmacro %}

{# The parser has counted the node's calls of source(), in macros too. Each must be found in its text, and be harmless. #}
{% macro only_passed_to(takers, node, dataset) %}
    {%- set re = modules.re -%}
    {%- set calls = node.sources | select('eq', [dataset.source_name, dataset.name]) | list | length -%}
    {%- if not calls -%}
        {{- return(true) -}}
    {%- endif -%}
    {%- set call = '\\bsource\\(\\s*[\'"]%s[\'"]\\s*,\\s*[\'"]%s[\'"]\\s*\\)' | format(re.escape(dataset.source_name), re.escape(dataset.name)) -%}
    {%- set harmless = '(?m)(?:\\b(?:' ~ takers | join('|') ~ ')\\(\\s*(?:\\w+\\s*=\\s*)?|^\\s*--[^\\n]*?)' ~ call -%}
    {%- set code = re.sub('(?s)[{]#.*?#[}]', '', node.raw_code) -%}
    {%- set found = re.findall(harmless, code) | length -%}
    {{- return(found >= calls and found == re.findall(call, code) | length) -}}
{% endmacro %}

{% macro raw_read_message(node, dataset) %}
    {%- set call = "source('" ~ dataset.source_name ~ "', '" ~ dataset.name ~ "')" -%}
    {{- return(
        node.name ~ ' (' ~ node.original_file_path ~ ') reads every version of ' ~ dataset.source_name ~ '.'
        ~ dataset.name ~ ', so a corrected record would count twice. Read crossfoot.current_version(' ~ call
        ~ ') or, for history, crossfoot.history(' ~ call ~ ", reason='...')"
    ) -}}
{% endmacro %}
