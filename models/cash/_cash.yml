models:
  - name: cash
    description: One row for each line of the school fund's bank account and of its cash book, with its match and the reason.
    config:
      enabled: "{{ project_name == 'crossfoot' }}"
      meta:
        crossfoot:
          publish: true
          matching:
            domain: treasury
            owner: fund_accountant
            key: id
            amount: amount_minor
            currency: INR
            date: day
            text: [narrative]
            opening: {day: 2026-07-31, source_minor: 25000000, target_minor: 25000000}
