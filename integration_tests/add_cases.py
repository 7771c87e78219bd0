"""Made-up exports in the shapes of banks', cards', gateways' and ledgers' files, and what each must come to."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Reads:
    """A file that publishes by its unedited draft."""

    text: str
    rows: int
    total: str
    """A column's sums, as `amount_minor: EUR 1250, USD -300`."""
    then: str = ""
    """The lines of a later file, under the same header if it has one."""
    after: tuple[int, int] | str | None = None
    """The rows and the sum once that is delivered too, or the code that blocks it."""


READS = {
    "balance_brought_forward": Reads(
        "Date,Text,Amount\n" + "".join(f"2026-09-{day},Shop {day},{day}.25\n" for day in range(26, 31)),
        5,
        "amount_minor: XXX 14125",
        "2026-10-01,Mbele,141.25\n2026-10-01,Shop,3.00\n",
        "OVERLAP_MISMATCH",
    ),
    "page_brought_forward": Reads(
        "Date,Text,Amount\n2026-09-30,Shop,1.50\n",
        1,
        "amount_minor: XXX 150",
        "".join(f"2026-10-01,Shop {n},{n}.25\n" for n in range(26, 31))
        + "2026-10-01,Mbele,141.25\n2026-10-02,Shop,3.00\n",
        "OVERLAP_MISMATCH",
    ),
    "decimal_mark_lost": Reads(
        "id,amount\n" + "".join(f"T{n}x,{n}.25\n" for n in range(10, 60, 10)),
        5,
        "amount_minor: XXX 15125",
        "".join(f"U{n}x,{n}25\n" for n in range(10, 60, 10)),
        "OVERLAP_MISMATCH",
    ),
    "each_kind_turned": Reads(
        "Date,Text,Type,Amount\n2026-09-29,Tea,Sale,-1.50\n2026-09-30,Bus,Sale,-2.50\n2026-09-30,Thanks,Payment,3.00\n",
        3,
        "amount_minor: XXX -100",
        "2026-10-01,Pen,Sale,1.25\n2026-10-01,Ink,Sale,2.75\n2026-10-02,Thanks,Payment,-1.00\n",
        "OVERLAP_MISMATCH",
    ),
    "refund_of_is_filled": Reads(
        "id,amount,refund_of\nT1,1.50,\nT2,3.00,\n", 2, "amount_minor: XXX 450", "R1,3.00,T2\n", "SCHEMA_MISMATCH"
    ),
    "newest_first": Reads(
        "Date,Description,Amount,Running Bal.\n03/17/2026,Cafe,-4.00,92.00\n03/17/2026,Cafe,-4.00,96.00\n"
        "03/16/2026,Pay,100.00,100.00\n",
        3,
        "amount_minor: XXX 9200",
        "03/18/2026,Rent,-50.00,38.00\n03/17/2026,Cafe,-4.00,88.00\n03/17/2026,Cafe,-4.00,92.00\n"
        "03/17/2026,Cafe,-4.00,96.00\n",
        (5, 3800),
    ),
    "lost_statement": Reads(
        "Datum;Text;Belopp;Saldo\n2026-03-02;Lön;1 000,00;1 000,00\n2026-03-03;Mat;-250,50;749,50\n",
        2,
        "belopp_minor: XXX 74950",
        "2026-05-02;Mat;-10,00;300,00\n",
        "BALANCE_BREAK",
    ),
    "unknown_sides_by_balance": Reads(
        "Kuupäev;Selgitus;Sisse;Välja;Jääk\n14.03.2026;Palk;900,00;;1000,00\n15.03.2026;Pood;;40,25;959,75\n"
        "16.03.2026;Üür;;400,00;559,75\n",
        3,
        "amount_minor: XXX 45975",
        "17.03.2026;Tagastus;5,00;;564,75\n",
        (4, 46475),
    ),
    "unknown_kinds_by_balance": Reads(
        "Tarehe,Maelezo,Aina,Kiasi,Salio\n2026-03-01,Mshahara,Weka,500.00,500.00\n2026-03-02,Duka,Toa,20.00,480.00\n"
        "2026-03-03,Zawadi,Weka,5.00,485.00\n2026-03-04,Kodi,Toa,85.00,400.00\n",
        4,
        "kiasi_minor: XXX 40000",
        "2026-03-05,Ada,Ada,1.00,399.00\n",
        "VALUE_INVALID",
    ),
    "day_end_balances": Reads(
        "Date,Details,Debit,Credit,Balance\n14/03/2026,Pay,,50.00,\n14/03/2026,Tea,2.00,,48.00\n"
        "15/03/2026,Bus,3.00,,\n15/03/2026,Tea,2.00,,43.00\n",
        4,
        "amount_minor: XXX 4300",
        "16/03/2026,Bus,3.00,,\n16/03/2026,Tea,2.00,,38.00\n",
        (6, 3800),
    ),
    "card_balance_owed": Reads(
        "Date,Merchant,Debit,Credit,Balance\n2026-03-01,Shop,£30.00,,£30.00\n2026-03-02,Fuel,£45.00,,£75.00\n"
        "2026-03-09,Payment,,£60.00,£15.00\n",
        3,
        "amount_minor: GBP 1500",
        "2026-03-10,Shop,£5.00,,£20.00\n",
        (4, 2000),
    ),
    "fee_moves_the_balance": Reads(
        "Type,Started Date,Completed Date,Description,Amount,Fee,Currency,State,Balance\n"
        "TOPUP,2026-03-01 09:00:00,2026-03-01 09:00:05,Top-up,100.00,0.00,EUR,COMPLETED,100.00\n"
        "ATM,2026-03-02 10:00:00,2026-03-03 08:00:00,Cash,-50.00,1.00,EUR,COMPLETED,49.00\n"
        "CARD,2026-03-03 11:00:00,,Hotel,-30.00,0.00,EUR,REVERTED,\n"
        "CARD,2026-03-04 12:00:00,,Cafe,-4.00,0.00,EUR,PENDING,\n",
        2,
        "amount_minor: EUR 5000",
        "CARD,2026-03-04 12:00:00,2026-03-05 07:00:00,Cafe,-4.50,0.00,EUR,COMPLETED,44.50\n",
        (3, 4550),
    ),
    "fee_not_charged_yet": Reads(
        "Date,Text,Amount,Fee,Balance\n2026-03-01,Top-up,100.00,0.00,100.00\n2026-03-02,Tea,-4.00,0.00,96.00\n",
        2,
        "amount_minor: XXX 9600",
        "2026-03-03,Cash,-50.00,1.00,45.00\n",
        (3, 4600),
    ),
    "batches_whose_days_interleave": Reads(
        "Date,Type,Amount,Batch Number\n2026-03-01,Settled,9.00,41\n2026-03-03,Fee,-1.00,41\n",
        2,
        "amount_minor: XXX 800",
        "2026-03-02,Settled,5.00,42\n2026-03-04,Refunded,-2.00,42\n",
        (4, 1100),
    ),
    "last_line_timed_in_a_named_zone": Reads(
        'Time,Type,Order,SKU,Total\n"Mar 1, 2026 1:02:03 AM PST",Order,A1,MUG,17.00\n'
        '"Mar 2, 2026 1:02:03 AM PST",Order,A2,TEE,42.50\n"Mar 3, 2026 1:02:03 AM PST",Service Fee,,,-39.99\n',
        3,
        "total_minor: XXX 1951",
    ),
    "two_accounts": Reads(
        "Account,Date,Text,Amount,Balance\nA1,2026-03-01,Pay,10.00,10.00\nB2,2026-03-01,Pay,70.00,570.00\n"
        "A1,2026-03-02,Tea,-2.00,8.00\nB2,2026-03-02,Bus,-3.00,567.00\n",
        4,
        "amount_minor: XXX 7500",
        "B2,2026-03-03,Bus,-3.00,564.00\n",
        (5, 7200),
    ),
    "side_beside_amount_and_balance": Reads(
        'Sl. No.,Date,Description,Amount,Dr / Cr,Balance,Dr / Cr\n1,14-03-2026,NEFT,"1,50,000.00",CR,"1,50,000.00",CR\n'
        '2,15-03-2026,Rent,"1,60,000.00",DR,"10,000.00",DR\n',
        2,
        "amount_minor: XXX -1000000",
        '1,15-03-2026,Rent,"1,60,000.00",DR,"10,000.00",DR\n2,16-03-2026,UPI,500.00,CR,"9,500.00",DR\n',
        (3, -950000),
    ),
    "yen_passbook": Reads(
        '日付,摘要,お支払金額(円),お預り金額(円),残高(円)\n2026年3月1日,給与,,"250,000","250,000"\n2026年3月2日,家賃,"80,000",,"170,000"\n',
        2,
        "amount_minor: JPY 170000",
        '2026年3月3日,電気,"5,500",,"164,500"\n',
        (3, 164500),
    ),
    "summary_above_the_table": Reads(
        'Description,,Summary Amt.\nBeginning balance as of 03/01/2026,,"1,000.00"\nTotal credits,,"200.00"\n'
        'Total debits,,"-50.00"\nEnding balance as of 03/31/2026,,"1,150.00"\n\nDate,Description,Amount,Running Bal.\n'
        '03/01/2026,Beginning balance as of 03/01/2026,,"1,000.00"\n03/14/2026,Deposit,200.00,"1,200.00"\n'
        '03/20/2026,Check 11,-50.00,"1,150.00"\n',
        2,
        "amount_minor: XXX 15000",
    ),
    "balances_below": Reads(
        "Buchungstag;Empfänger;Umsatz;Soll/Haben\n16.03.2026;Laden;40,00;S\n14.03.2026;Kunde;100,00;H\n\n"
        "01.03.2026;Anfangssaldo;500,00;H\n31.03.2026;Endsaldo;560,00;H\n",
        2,
        "umsatz_minor: XXX 6000",
        "16.05.2026;Laden;10,00;S\n01.05.2026;Anfangssaldo;700,00;H\n31.05.2026;Endsaldo;690,00;H\n",
        "BALANCE_BREAK",
    ),
    "balances_in_an_unknown_language": Reads(
        "Data;Aprašymas;Suma\n;Pradinis likutis;100,00\n2026-03-02;Alga;50,00\n2026-03-03;Kava;-3,00\n"
        ";Galutinis likutis;147,00\n",
        2,
        "suma_minor: XXX 4700",
        ";Pradinis likutis;147,00\n2026-04-02;Kava;-3,50\n;Galutinis likutis;143,50\n",
        (3, 4350),
    ),
    "daily_balances": Reads(
        "Data;Lançamento;Valor\n13/03/2026;SALDO ANTERIOR;10,00\n14/03/2026;PIX;5,00\n14/03/2026;SALDO DO DIA;15,00\n"
        "15/03/2026;TED;-2,00\n15/03/2026;SALDO DO DIA;13,00\n",
        2,
        "valor_minor: XXX 300",
    ),
    "total_in_an_unknown_language": Reads(
        "Päev,Kirjeldus,Summa\n2026-03-01,A,1.25\n2026-03-02,B,2.50\n,Kokku,3.75\n",
        2,
        "summa_minor: XXX 375",
        "2026-03-03,C,4.00\n,Kokku,9.00\n",
        "CONTROL_MISMATCH",
    ),
    "total_above": Reads("Ref,Till,Takings\n,,30.75\nR1,One,10.25\nR2,Two,20.50\n", 2, "takings_minor: XXX 3075"),
    "total_in_place_of_an_id": Reads(
        "Invoice,Amount\nF-1,10.00\nF-2,20.50\nYekun,30.50\n", 2, "amount_minor: XXX 3050"
    ),
    "record_that_equals_the_sum": Reads("id,amount\nT1,10.00\nT2,20.00\nT3,30.00\n", 3, "amount_minor: XXX 6000"),
    "total_above_a_footer": Reads(
        "Ref,Label,Amount\nR1,A,1.50\nR2,B,2.50\n,Yekun,4.00\nPrinted by A. Clerk,,\n", 2, "amount_minor: XXX 400"
    ),
    "dated_balances_of_one_name": Reads(
        "Date,Text,Amount\n2026-03-01,Algsaldo,100.00\n2026-03-02,B,-2.50\n2026-03-31,Lõppsaldo,97.50\n",
        1,
        "amount_minor: XXX -250",
    ),
    "summary_block_below": Reads(
        "Date,Text,Withdrawal,Deposit,Balance\n14/03/26,A,20.00,,980.00\n15/03/26,B,,100.00,1080.00\n"
        "Opening Balance,,Debits,Credits,Closing Bal\n1000.00,,20.00,100.00,1080.00\n",
        2,
        "amount_minor: XXX 8000",
    ),
    "balance_before_and_after": Reads(
        "1234\tEUR\t20260301\t100,00\t90,00\t-10,00\n1234\tEUR\t20260302\t90,00\t140,00\t50,00\n"
        "1234\tEUR\t20260303\t140,00\t135,50\t-4,50\n",
        3,
        "amount_minor: EUR 3550",
    ),
    "sales_before_the_first_refund": Reads(
        "id,type,amount\nT1,Sale,10.00\nT2,Sale,4.00\n",
        2,
        "amount_minor: XXX 1400",
        "T3,Refund,4.00\n",
        "SCHEMA_MISMATCH",
    ),
    "short_trailer": Reads(
        "id,date,payee,amount\nT1,2026-03-01,A,1.50\nT2,2026-03-01,B,2.25\nTOTAL,3.75\n",
        2,
        "amount_minor: XXX 375",
        "T3,2026-03-02,A,1.00\nTOTAL,1.00\n",
        (3, 475),
    ),
    "dated_subtotals": Reads(
        "Date,Text,Amount\n2026-03-01,A,1.00\n2026-03-01,B,2.00\n2026-03-01,Dienos apyvarta,3.00\n2026-03-02,C,4.00\n"
        "2026-03-02,D,1.50\n2026-03-02,Dienos apyvarta,5.50\n,Viso,8.50\n",
        4,
        "amount_minor: XXX 850",
    ),
    "day_totals_and_a_payee_called_total": Reads(
        "Date,Text,Amount\n2026-10-13,Balance brought forward,\n2026-10-13,A,£10.00\n2026-10-13,TOTAL,£15.00\n"
        "2026-10-13,Day total,£25.00\n2026-10-14,,£5.00\n2026-10-14,Day total,£5.00\n",
        3,
        "amount_minor: GBP 3000",
    ),
    "subtotal_with_a_date_in_its_label": Reads(
        "Ref,Payee,Price\nR1,Total,£5.00\nR2,Cafe,£50.00\nSubtotal Dec 1,,£55.00\n",
        2,
        "price_minor: GBP 5500",
        "R3,Shop,£1.00\nSubtotal Jan 4,,£1.00\n",
        (3, 5600),
    ),
    "a_total_for_each_currency": Reads(
        "id,date,currency,amount\nT1,2026-03-01,EUR,1.50\nT2,2026-03-01,USD,2.00\nT3,2026-03-02,EUR,3.00\n"
        "Total,,EUR,4.50\nTotal,,USD,2.00\n",
        3,
        "amount_minor: EUR 450, USD 200",
    ),
    "footer_and_wrapped_text": Reads(
        "Date,Narration,Withdrawal Amt.,Deposit Amt.\n********,********,********,********\n14/03/26,UPI-SHOP,20.00,\n"
        ",REF CONTINUED,,\n15/03/26,SALARY,,900.00\nThis is a computer-generated statement\n",
        2,
        "amount_minor: XXX 88000",
    ),
    "titles_and_no_header": Reads(
        "Account history\nAccount,12-3456\n2026-03-01,Pay,10.00\n2026-03-02,Tea,-2.00\n",
        2,
        "amount_minor: XXX 800",
    ),
    "record_types": Reads(
        "H,20260301,ACME\nD,P1,20260301,12.50\nD,P2,20260301,7.25\nT,2,19.75\n",
        2,
        "amount_minor: XXX 1975",
        "H,20260302,ACME\nD,P3,20260302,1.00\nT,2,1.00\n",
        "CONTROL_MISMATCH",
    ),
    "gateway": Reads(
        "id,customer_id,created,currency,gross,fee,net,type,card_type\n"
        "ch_1,cus_1,2026-03-01 09:00:00,usd,40.00,1.10,38.90,charge,debit\n"
        "re_2,cus_2,2026-03-02 09:00:00,usd,-10.00,0.00,-10.00,refund,credit\n",
        2,
        "net_minor: USD 2890",
        "ch_1,cus_1,2026-03-01 09:00:00,usd,45.00,1.10,43.90,charge,debit\n",
        "VERSION_CONFLICT",
    ),
    "gross_and_net_sides": Reads(
        "Psp Reference,Type,Gross Currency,Gross Debit (GC),Gross Credit (GC),Net Currency,Net Debit (NC),"
        "Net Credit (NC),Markup (NC)\nP1,Settled,SEK,,100.00,EUR,,8.80,0.20\nP2,Refunded,SEK,50.00,,EUR,4.50,,\n",
        2,
        "net_nc_minor: EUR 430",
    ),
    "foreign_amount_beside_the_own": Reads(
        "Date,Payee,Amount (EUR),Amount (Foreign Currency),Type Foreign Currency,Exchange Rate\n"
        "2026-03-01,Shop,-9.10,-10.00,USD,0.91\n2026-03-02,Cafe,-3.00,,,\n",
        2,
        "amount_eur_minor: EUR -1210",
    ),
    "currency_of_the_purchase": Reads(
        "Date,Payee,Amount,Currency,Balance\n2026-03-01,Pay,50.00,GBP,50.00\n2026-03-02,Hotel,-9.10,USD,40.90\n",
        2,
        "amount_minor: XXX 4090",
    ),
    "two_currencies_named": Reads(
        "id,Source amount,Source currency,Target amount,Target currency\nT1,100.00,GBP,19000,JPY\n",
        1,
        "target_amount_minor: JPY 19000",
    ),
    "currencies_that_agree_so_far": Reads(
        "id,Amount,Currency,Converted Amount,Converted Currency,Fee\nch_1,10.00,usd,10.00,usd,0.59\n",
        1,
        "fee_minor: USD 59",
        "ch_2,10.00,eur,11.00,usd,0.62\n",
        "SCHEMA_MISMATCH",
    ),
    "currency_not_given_yet": Reads(
        "id,currency,amount\nT1,,1.50\n", 1, "amount_minor: XXX 150", "T2,JPY,200\n", "SCHEMA_MISMATCH"
    ),
    "footer_with_no_total": Reads(
        "Ref,Till,Amount\nR1,One,1.50\nR2,Two,2.00\nEnd of report,,\n", 2, "amount_minor: XXX 350"
    ),
    "dinars": Reads("id,currency,amount\nT1,KWD,1.250\nT2,KWD,0.075\n", 2, "amount_minor: KWD 1325"),
    "credits_written_negative": Reads(
        "Status,Date,Description,Debit,Credit\nCleared,03/14/2026,Shop,20.00,\nCleared,03/15/2026,Payment,,-50.00\n",
        2,
        "amount_minor: XXX 3000",
        "Pending,03/16/2026,Fuel,1.00,\n",
        "SCHEMA_MISMATCH",
    ),
    "dutch_sides": Reads("id,Af Bij,Bedrag (EUR)\nT1,Af,12.50\nT2,Bij,20.00\n", 2, "bedrag_eur_minor: EUR 750"),
    "chinese_wallet": Reads(
        "交易时间,交易对方,收/支,金额(元)\n"
        "2026-03-01 09:00:00,商店,支出,¥12.50\n2026-03-02 10:00:00,朋友,收入,¥100.00\n",
        2,
        "amount_minor: CNY 8750",
    ),
    "journal": Reads(
        "Entry No,Line No,Date,Account,Debit,Credit\n7,1,2026-03-01,6100,9.00,\n7,2,2026-03-01,1210,,9.00\n",
        2,
        "amount_minor: XXX 0",
        "7,1,2026-03-05,6100,19.00,\n7,2,2026-03-05,1210,,19.00\n",
        "VERSION_CONFLICT",
    ),
    "reference_that_comes_again": Reads(
        "Date,Reference,Amount\n14/09/2026,RENT FLAT 2,£800.00\n15/09/2026,INV-1041,£50.00\n",
        2,
        "amount_minor: GBP 85000",
        "14/10/2026,RENT FLAT 2,£800.00\n",
        (3, 165000),
    ),
    "reworded_with_no_balance": Reads(
        "Date,Details,Amount\n2026-05-01,Tea,-3.00\n2026-05-02,Bus,-2.00\n",
        2,
        "amount_minor: XXX -500",
        "2026-05-02,CITY BUS,-2.00\n2026-05-03,Tea,-3.00\n",
        "OVERLAP_MISMATCH",
    ),
    "reworded_under_foreign_months": Reads(
        "Date;Libellé;Montant\n3 févr.;Thé;-3,00\n4 févr.;Bus;-2,00\n",
        2,
        "montant_minor: XXX -500",
        "4 févr.;BUS URBAIN;-2,00\n",
        "VERSION_CONFLICT",
    ),
    "invoices_with_a_balance_due": Reads(
        "Invoice No,Date,Total,Balance Due\n101,2026-03-01,50.00,20.00\n102,2026-03-02,70.00,70.00\n",
        2,
        "total_minor: XXX 12000",
    ),
    "dollars_named_in_a_title": Reads(
        "Everyday account (AUD)\nDate,Details,Amount\n14/03/2026,Tea,-$4.50\n", 1, "amount_minor: AUD -450"
    ),
    "header_over_two_lines": Reads('Date,"Amount\n(CHF)"\n2026-03-01,"1\'200.50"\n', 1, "amount_chf_minor: CHF 120050"),
    "day_balances": Reads(
        "Data,Texto,Valor,Saldo\n2026-07-13,SALDO ANTERIOR,,10.00\n2026-07-14,Pix,-1.50,\n"
        "2026-07-14,SALDO DO DIA,,8.50\n2026-07-15,Ted,20.25,\n2026-07-15,SALDO DO DIA,,28.75\n",
        2,
        "valor_minor: XXX 1875",
        "2026-07-15,SALDO ANTERIOR,,25.00\n2026-08-14,Pix,-1.00,\n2026-08-14,SALDO DO DIA,,24.00\n"
        "2026-08-15,Pix,-4.00,\n2026-08-15,SALDO DO DIA,,20.00\n",
        "BALANCE_BREAK",
    ),
    "titles_with_no_currency": Reads(
        "Opening balance,10.00\nClosing balance,28.75\nTransactions: 2\n\nDate,Text,Currency,Amount\n"
        "2026-07-14,Tea,CHF,-1.50\n2026-07-15,Pay,CHF,20.25\n",
        2,
        "amount_minor: CHF 1875",
        "Opening balance,20.00\nClosing balance,19.00\nTransactions: 1\n\nDate,Text,Currency,Amount\n"
        "2026-09-14,Tea,CHF,-1.00\n",
        "BALANCE_BREAK",
    ),
    "voided_invoice": Reads(
        "Invoice No,Date,Amount\nA1,2026-07-14,1.50\nA2,2026-07-15,20.25\n",
        2,
        "amount_minor: XXX 2175",
        "A1,2026-07-14,1.50\nA3,2026-07-16,4.00\n",
        "OVERLAP_MISMATCH",
    ),
}

ASKS = {
    "billed_in_one_currency": (
        "Date,Merchant,Amount,Currency,Billed\n2026-09-01,Tea,5.50,GBP,5.50\n2026-09-02,Bus,10.00,EUR,8.50\n",
        "Which is in GBP on every line",
    ),
    "no_effect_on_the_balance": (
        "id,amount,Balance Impact\nT1,1.50,Credit\nT2,3.00,Memo\n",
        "Line 3 .* not to be booked",
    ),
    "undated_list": ("Payee,Amount\nAnn,850.50\nBo,9.20\n", "no date of their own"),
    "open_items": ("Date,Ref,Open Balance\n2026-03-01,F1,5.50\n", "all that stands on its day"),
    "balances_as_of_a_day": ("Debtors\nAs of 31 March 2026\nName,Amount\nAnn,5.50\n", "all that stands on its day"),
    "day_or_month": ("id,day\nT1,01/02/2024\n", "day-first or month-first"),
    "year_first": ("day,amount\n26/03/14,1.00\n26/03/15,2.50\n", "year-first"),
    "whole_numbers": ("id,currency,amount\nch_1,usd,1250\n", "What does 1250 mean"),
    "whole_yen_from_a_gateway": ("id,currency,amount\nch_1,JPY,125000\n", "What does 125000 mean"),
    "thousands_or_decimals": ("id;amount\nT1;1.250\n", "thousands or decimals"),
    "dollars_abroad": ("Date,Amount\n14/03/2026,$4.50\n", r"Which currency is `\$`"),
    "crowns": ("Date;Amount\n2026-03-14;4,50 kr\n", "Which currency is `KR`"),
    "fee_between_two_currencies": (
        "id,Amount,Currency,Converted Amount,Converted Currency,Fee\nch_1,10.00,eur,11.00,usd,0.62\n",
        "currency of `Fee`",
    ),
    "a_line_with_no_currency": ("id,amount,currency\nT1,1.00,EUR\nT2,2.00,\nT3,3.50,USD\n", "currency of `amount`"),
    "sides_with_no_names": ("2026-03-01,Pay,,10.00\n2026-03-02,Tea,2.00,\n", "Which is money out"),
    "one_side_with_no_name": ("2026-03-01,Tea,2.00,,Card\n2026-03-02,Bus,3.10,,Card\n", "Which is money out"),
    "unsigned_refund": ("id,type,amount\nT1,Sale,10.00\nT2,Refund,4.00\n", "is REFUND money out"),
    "unknown_side_letters": ("Tarih,Tutar,B/A\n2026-03-01,10.00,A\n2026-03-02,4.00,B\n", "money out"),
    "card_type_or_side": ("id,type,gross,fee,net\nT1,debit,10.00,1.00,9.00\n", "Does `type` say which way"),
    "signs_against_the_sides": ("id,Amount,D/C\nT1,4.00,D\nT2,-9.00,C\n", "Does `D/C` say which way"),
    "balance_against_the_amount": (
        "Date,Amount,Balance\n2026-03-01,-50.00,150.00\n2026-03-02,4.00,146.00\n2026-03-03,6.50,139.50\n",
        "Which way does `Amount` go",
    ),
    "balance_that_never_follows": (
        "Date,Amount,Balance\n2026-03-01,-5.00,150.00\n2026-03-02,-4.00,46.00\n",
        "Why does `Balance` not follow",
    ),
    "pending_by_status": (
        "Date,Text,Amount,Status\n2026-03-01,Tea,-2.00,Posted\n2026-03-02,Fuel,-1.00,Pending\n",
        "Line 3 .* not to be booked",
    ),
    "pending_by_its_gap": (
        "Date,Text,Amount,Balance\n2026-03-03,Fuel,-1.00,\n2026-03-02,Tea,-2.00,8.00\n2026-03-01,Pay,10.00,10.00\n",
        "Line 2 .* not to be booked",
    ),
    "dated_line_that_equals_the_sum": (
        "Date,Text,Amount\n2026-03-01,A,1.25\n2026-03-02,B,2.50\n2026-03-31,Kokku,3.75\n",
        "line 4 .* a total or a record",
    ),
    "undated_line_that_is_no_sum": (
        "Date,Text,Amount\n2026-03-01,A,1.25\n2026-03-02,B,2.50\n,Kokku,9.75\n",
        "Line 4 .* unlike the records",
    ),
    "bare_line_that_is_no_sum": ("Ref,Text,Amount\nR1,A,1.25\nR2,B,2.50\n,,9.75\n", "line 4 .* a total or a record"),
    "tax_below_the_total": (
        "Ref,Text,Amount\nR1,A,1.50\nR2,B,2.50\n,Neto,4.00\n,IVA,0.84\n",
        "Line 5 .* unlike the records",
    ),
    "opening_named_like_the_closing": (
        "Date,Text,Amount\n2026-03-01,Alkujäännös,100.00\n2026-03-02,B,-2.50\n,Loppujäännös,97.50\n",
        "line 2 .* an opening balance or a record",
    ),
    "first_amount_lost": (
        "Date,Text,Amount,Balance\n2026-03-01,Pay,,50.00\n2026-03-02,A,-2.00,48.00\n2026-03-03,B,-1.00,47.00\n",
        "line 2 .* a balance or a record",
    ),
    "first_amount_spoilt": (
        "Date,Text,Amount,Balance\n2026-03-01,Pay,#REF!,50.00\n2026-03-02,A,-2.00,48.00\n2026-03-03,B,-1.00,47.00\n",
        "#REF!",
    ),
    "currencies_by_name": ("id,currency,amount\nT1,Euro,1.50\nT2,US Dollar,2.00\n", "several currencies"),
    "symbol_against_the_currency": ("id,currency,amount\nT1,EUR,$1.50\nT2,USD,$2.00\n", "does not agree"),
    "only_credits_flagged": ("id,Amount,Flag\nT1,5.00,\nT2,16.00,CR\n", "Does `Flag` say which way"),
    "side_as_a_boolean": ("id,amount,is_debit\nT1,5.00,true\nT2,16.00,false\n", "is TRUE money out"),
    "side_as_a_number": ("id,amount,debit_credit\nT1,5.00,1\nT2,16.00,2\n", "is 1 money out"),
    "purchase_and_payment": ("id,Type,Amount\nT1,Purchase,5.00\nT2,Payment,16.00\n", "is PURCHASE money out"),
    "sections": ("Date,Amount\nDeposits,\n2026-03-03,10.00\nWithdrawals,\n2026-03-01,2.00\n", "under line 4"),
    "opening_entries": (
        "Date,Account,Memo,Debit,Credit\n2026-03-01,Cash,Opening balance,5.00,\n"
        "2026-03-01,Equity,Opening balance,,5.00\n"
        "2026-03-02,Cash,Sale,2.00,\n2026-03-02,Sales,Sale,,2.00\n",
        "line 2 .* a balance or a record",
    ),
    "total_with_a_count_for_its_id": (
        "id,Text,Amount\n71,A,1.50\n72,B,2.50\n2,,4.00\n",
        "line 4 .* a total or a record",
    ),
    "whole_numbers_with_no_header": ("2026-03-01,Pay,1000\n2026-03-02,Tea,-250\n", "What does 1000 mean"),
    "cut_short": ("Date,Text,Amount\n2026-03-01,A,1.25\n2026-03-02,B,2.50\n2026-03-03,Sho", "line 4: .* has 2 cells"),
    "balance_in_other_words": (
        "Date,Text,Amount\n2026-03-01,Saldo overgedragen,100.00\n2026-03-02,B,-2.50\n",
        "line 2 .* a balance or a record",
    ),
    "summary_block": ("id,amount\nT1,1.50\nOpening balance,Debits\n100,7.50\n", "."),
    "second_table_above": (
        "Date,Text,Amount\n2026-03-01,Pay,10.00\n\nDate,Check,Text,Amount\n2026-03-02,11,Rent,-5.00\n"
        "2026-03-03,12,Gas,-1.00\n",
        "line 2 .* above the header",
    ),
    "second_kind_of_record": (
        "H,20260301\nD,P1,20260301,12.50\nF,P1,0.50\nD,P2,20260301,7.25\nF,P2,0.25\n",
        "amounts on line 3",
    ),
    "failed_payment": ("id,amount,status\nT1,1.50,captured\nT2,3.00,failed\n", "Line 3 .* not to be booked"),
    "amount_in_words": ("id,amount\nT1,12.50 out\nT2,3.00 in\n", "Is `amount` money"),
    "first_record_with_a_stray_comma": (
        '20260315,Ann,"-40,10",Gym, March\n20260316,Bo,"300,00",Pay\n20260317,Cy,"-25,50",Rent\n',
        "line 1: .* has 5 cells",
    ),
    "cyrillic_in_a_legacy_encoding": ("Дата;Сумма\n14.03.2026;1,50\n".encode("cp1251"), "encoding"),
}
