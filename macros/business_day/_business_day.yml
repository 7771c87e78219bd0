macros:
  - name: arrivals_by_lateness
    description: A select that counts each dataset's versions by the days from their event to their delivery.

  - name: business_date
    description: SQL for the business date of a time. A time at or after the cut-off belongs to the next day.
    arguments:
      - {name: time, description: 'SQL for a date, timestamp or timestamptz.'}

  - name: clock_problem
    description: Why a timestamp from these datasets may not be on the business day's clock, or none.
    arguments:
      - {name: time, description: SQL for the time.}
      - {name: datasets, description: The feed datasets behind it.}

  - name: date_by_cutoff
    description: As business_date, for a time whose clock has been checked.
    arguments:
      - {name: time, description: 'SQL for a date, timestamp or timestamptz.'}

  - name: calendar_date
    description: SQL for the calendar date of a time, whatever the session's zone.
    arguments:
      - {name: time, description: 'SQL for a date, timestamp or timestamptz.'}
      - {name: timezone, description: A zone to use in place of the business day's.}

  - name: wall_clock
    description: SQL for a time as a clock in the business zone showed it, whatever the session's zone.
    arguments:
      - {name: time, description: 'SQL for a date, timestamp or timestamptz.'}
      - {name: timezone, description: A zone to use in place of the business day's.}

  - name: business_day
    description: The project's `timezone` and `cutoff`, checked, with how many `minutes_early` the day ends.

  - name: zone_of_feeds
    description: The zone that all feeds share, or UTC with no feeds. Feeds that disagree are a compile error.
    arguments:
      - {name: where, description: The setting to name in an error.}

  - name: zone_of_feed
    description: The time zone of a dataset's feed.
    arguments:
      - {name: dataset, description: A feed dataset's source node.}

  - name: now
    description: 'The run''s time as a timestamptz literal: CROSSFOOT_CLOCK if set, so that a replay sees the same time.'

  - name: instant
    description: An ISO 8601 time with an offset, as a timestamptz literal.
    arguments:
      - {name: text, description: The time.}
      - {name: setting, description: The setting to name in an error.}
