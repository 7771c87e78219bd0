models:
  - name: crossfoot_lateness
    description: >
      How late versions have arrived, to choose `window_days` from. One row for each dataset that declares
      `event_time` and each number of days from event to delivery. A feed's first delivery is left out.
    columns:
      - {name: feed, description: The feed's name.}
      - {name: dataset, description: The dataset's name.}
      - {name: days_late, description: "Calendar days from the event to the delivery's own time, in the feed's zone."}
      - {name: new_records, description: First versions that came this late.}
      - {name: corrections, description: Later versions and deletions that came this late.}
      - {name: later_still, description: Versions that came later than this.}
      - {name: percent_by_then, description: The share of all versions that had come by then.}
