seeds:
  - name: fund_bank_lines
    description: Made-up sample. August's lines of the school fund's bank account. A real bank's would come as a feed.
    config:
      enabled: "{{ project_name == 'crossfoot' }}"

  - name: fund_cash_book
    description: Made-up sample. The school fund's own cash book, which shares no identifier with the bank.
    config:
      enabled: "{{ project_name == 'crossfoot' }}"
