{{ crossfoot.match(ref('fund_bank_lines'), ref('fund_cash_book')) }}
