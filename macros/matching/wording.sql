{# What an item's text says of it. Each of these is SQL on `words`, the text in capitals. #}

{% macro has_word(words) %}
    {{ return(crossfoot.is_like('words', '(?:^|[^A-Z])(?:' ~ words ~ ')(?:$|[^A-Z])')) }}
{% endmacro %}


{# Without its punctuation and leading zeros, and with any one letter after it. A cheque's only number is its own. #}
{% macro document_number(kind) %}
    {% set labels = {'invoice': 'INV(?:OICE)?S?|BILL|RECHNUNG|FA[CK]TUR[AE]', 'cheque': crossfoot.ways_to_pay().cheque}[kind] %}
    {% set number = '((?:20[0-9]{2} )?[0-9]+(?:[-/._][0-9]+)*(?:[A-Z](?:$|[^A-Z0-9]))?)' %}
    {% set readings = [crossfoot.first_match('words', '(?:^|[^A-Z])(?:' ~ labels ~ ')[-#:. /_]*(?:NO|NR|NUMBER)?[-#:. ]*' ~ number)] %}
    {% if kind == 'cheque' %}
        {% set is_alone = crossfoot.has_word(labels) ~ " and words not like '%INV%'" %}
        {% do readings.append('case when ' ~ is_alone ~ ' then ' ~ crossfoot.first_match('words', '^[^0-9]*([0-9]{3,})[^0-9]*$') ~ ' end') %}
    {% endif %}
    {% set found = "coalesce(nullif(" ~ readings | join(", ''), nullif(") ~ ", ''), '')" %}
    {#- A plain search spares most rows the pattern. -#}
    {% set may_have = "words like '%" ~ {'invoice': ['INV', 'BILL', 'RECHN', 'TUR'], 'cheque': ['CH', 'CK']}[kind] | join("%' or words like '%") ~ "%'" %}
    {{ return('case when ' ~ may_have ~ ' then nullif(ltrim(' ~ crossfoot.replace_all(found, '[^0-9A-Z]', '') ~ ", '0'), '') end") }}
{% endmacro %}


{% macro ways_to_pay() %}
    {{ return({
        'cheque': 'CHEQUES?|CHECK|CHQ|CHK|CK',
        'standing': crossfoot.recurring_words() ~ '|ACH',
        'card': 'CARD|POS',
        'cash': 'ATM|CASH',
        'transfer': 'ACH|BACS|FPS|FPO|NEFT|IMPS|TRANSFER|TFR',
        'wire': 'CHAPS|WIRE|SWIFT|RTGS|TRANSFER|TFR',
    }) }}
{% endmacro %}


{% macro recurring_words() %}
    {{ return('DD|DDR|D/D|STO|S/O|DIRECT DEBIT|STANDING ORDER|ACH DEBIT|AUTOPAY|PPD|LASTSCHRIFT|DAUERAUFTRAG') }}
{% endmacro %}


{% macro way_bits(names) %}
    {% set bits = [] %}
    {% for name in crossfoot.ways_to_pay() %}
        {% do bits.append(2 ** loop.index0 if name in names else 0) %}
    {% endfor %}
    {{ return(bits | sum) }}
{% endmacro %}


{# A bit for each way that a payment names. Receipts have none, since cheques and cards are banked in other ways. #}
{% macro ways_named() %}
    {% set bits = [] %}
    {% for name, words in crossfoot.ways_to_pay().items() %}
        {% do bits.append('case when ' ~ crossfoot.has_word(words) ~ ' then ' ~ crossfoot.way_bits([name]) ~ ' else 0 end') %}
    {% endfor %}
    {{ return('case when amount_minor < 0 then ' ~ bits | join(' + ') ~ ' else 0 end') }}
{% endmacro %}


{# The first three letters of the first month that it names. May is too often a name. #}
{% macro month_named() %}
    {% set months = crossfoot.month_words() | replace('MAY|', '') %}
    {{ return('nullif(substr(' ~ crossfoot.first_match('words', '(?:^|[^A-Z0-9])(' ~ months ~ ')(?:$|[^A-Z])') ~ ", 1, 3), '')") }}
{% endmacro %}


{% macro month_words() %}
    {{ return(
        'JAN|FEB|MAR|APR|MAY|JUN|JUL|AUG|SEP|SEPT|OCT|NOV|DEC|JANUARY|FEBRUARY|MARCH|APRIL|JUNE|JULY|AUGUST|SEPTEMBER|OCTOBER|NOVEMBER|DECEMBER'
    ) }}
{% endmacro %}


{% macro reversal_words() %}
    {{ return('REV|REVERSAL|REVERSED|REVERSE|RVSL|VOID|VOIDED|CANCELLED|CANCELED|CANCELLATION|UNPAID|BOUNCED|CORRECTION|STORNO') }}
{% endmacro %}


{# They say how, when or why money moved, and not whose it is. #}
{% macro common_words() %}
    {% set words = (
        'ACC ACCOUNT ACH AND BACS BANK BGC BILL CARD CHAPS CHECK CHEQUE CHK CHQ COM CORP CREDIT CUSTOMER DEBIT DEPOSIT DIRECT ENTRY '
        ~ 'EXPENSES FACTURA FACTURE FASTER FOR FPI FPO FPS FROM GMBH IMPS INC INV INVOICE INVOICES JOURNAL LASTSCHRIFT LIMITED LLC LLP LTD '
        ~ 'MASTERCARD NEFT ONLINE ORDER PAID PAY PAYMENT PAYMENTS PLC PMT POS PURCHASE PVT RECEIPT RECEIVED RECHNUNG REF REFERENCE RETURN '
        ~ 'RETURNED RTGS SALARY SEPA STANDING SUPPLIER TFR THE TRANSACTION TRANSFER TRF TXN UPI VENDOR VISA WAGES WIRE WWW'
    ) %}
    {{ return(words.split() + crossfoot.month_words().split('|') + crossfoot.reversal_words().split('|')) }}
{% endmacro %}
