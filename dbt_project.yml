name: crossfoot
version: "0.1.0"
require-dbt-version: ">=1.10.5"
profile: crossfoot

clean-targets: [target]

flags:
  send_anonymous_usage_stats: false
  require_generic_test_arguments_property: true

on-run-end: "{{ crossfoot.check_positions(results) }}"

vars:
  # The samples' business day. A project that installs the package sets its own.
  crossfoot_business_day: {timezone: Asia/Kolkata, cutoff: "23:45"}

models:
  crossfoot:
    crossfoot:
      +materialized: table
