"""One made-up account's statements, written in each bank format."""

from dataclasses import dataclass
from datetime import date
from decimal import Decimal
from xml.sax.saxutils import escape


@dataclass
class Statement:
    day: int
    opening: str
    entries: list
    """Each is an amount, a reference and a text."""
    account: str = "GB00TEST1"
    closing: str | None = None
    """Where it is not what the entries lead to."""

    @property
    def on(self):
        return date(2026, 9, self.day)

    @property
    def ends(self):
        moved = sum(Decimal(amount) for amount, *_ in self.entries)
        return Decimal(self.opening), Decimal(self.closing or Decimal(self.opening) + moved)


def camt_entry(statement, amount, reference, text, status="BOOK", more=""):
    side, party = ("DBIT", "Cdtr") if Decimal(amount) < 0 else ("CRDT", "Dbtr")
    return (
        f'<Ntry><Amt Ccy="GBP">{abs(Decimal(amount))}</Amt><CdtDbtInd>{side}</CdtDbtInd>{more}'
        f"<Sts><Cd>{status}</Cd></Sts><BookgDt><Dt>{statement.on}</Dt></BookgDt><ValDt><Dt>{statement.on}</Dt></ValDt>"
        f"<NtryDtls><TxDtls><Refs><EndToEndId>{reference or 'NOTPROVIDED'}</EndToEndId></Refs>"
        f"<RltdPties><{party}><Pty><Nm>Alder Ltd</Nm></Pty></{party}></RltdPties>"
        f"<RmtInf><Ustrd>{escape(text)}</Ustrd></RmtInf></TxDtls></NtryDtls></Ntry>\n"
    )


def camt(*statements, more=""):
    def written(each):
        balances = "".join(
            f'<Bal><Tp><CdOrPrtry><Cd>{code}</Cd></CdOrPrtry></Tp><Amt Ccy="GBP">{abs(amount)}</Amt>'
            f"<CdtDbtInd>{'DBIT' if amount < 0 else 'CRDT'}</CdtDbtInd><Dt><Dt>{each.on}</Dt></Dt></Bal>\n"
            for code, amount in zip(("OPBD", "CLBD"), each.ends, strict=True)
        )
        entries = "".join(camt_entry(each, *entry) for entry in each.entries)
        return f"<Stmt><Acct><Id><IBAN>{each.account}</IBAN></Id></Acct>\n{balances}{entries}{more}</Stmt>\n"

    return (
        '<?xml version="1.0" encoding="UTF-8"?>\n<Document xmlns="urn:iso:std:iso:20022:tech:xsd:camt.053.001.08">'
        f"<BkToCstmrStmt>\n{''.join(map(written, statements))}</BkToCstmrStmt></Document>\n"
    )


def mt940(*statements):
    def signed(amount, between=""):
        return f"{'D' if Decimal(amount) < 0 else 'C'}{between}{abs(Decimal(amount))}".replace(".", ",")

    lines = []
    for each in statements:
        opening, closing = (signed(amount, f"{each.on:%y%m%d}GBP") for amount in each.ends)
        lines += [":20:STMT", f":25:{each.account}", ":28C:1", f":60F:{opening}"]
        for amount, reference, text in each.entries:
            lines += [f":61:{each.on:%y%m%d%m%d}{signed(amount)}NTRF{reference or 'NONREF'}", f":86:{text}"]
        lines += [f":62F:{closing}", "-"]
    return "\r\n".join(lines) + "\r\n"


def bai2(*statements):
    lines, whole = ["01,BANK,US,260901,0800,1,,,2/"], 0
    for each in statements:
        opening, closing = (int(amount * 100) for amount in each.ends)
        amounts = [int(Decimal(amount) * 100) for amount, *_ in each.entries]
        total = opening + closing + sum(map(abs, amounts))
        lines += [f"02,US,BANK,1,{each.on:%y%m%d},,GBP,2/", f"03,{each.account},,010,{opening},,,015,{closing},,/"]
        for amount, (_, reference, text) in zip(amounts, each.entries, strict=True):
            lines.append(f"16,{399 if amount > 0 else 699},{abs(amount)},Z,,{reference},{text}")
        lines += [f"49,{total},{len(amounts) + 2}/", f"98,{total},1,{len(amounts) + 4}/"]
        whole += total
    return "\n".join([*lines, f"99,{whole},{len(statements)},{len(lines) + 1}/"]) + "\n"


def ofx(*statements):
    def written(each):
        entries = "".join(
            f"<STMTTRN><TRNTYPE>OTHER<DTPOSTED>{each.on:%Y%m%d}230000[-5:EST]<TRNAMT>{amount}<FITID>{each.day}.{n}"
            f"<REFNUM>{reference}<MEMO>{escape(text)}</STMTTRN>\n"
            for n, (amount, reference, text) in enumerate(each.entries)
        )
        return (
            f"<STMTTRNRS><STMTRS><CURDEF>GBP<BANKACCTFROM><ACCTID>{each.account}</BANKACCTFROM>\n<BANKTRANLIST>"
            f"<DTEND>{each.on:%Y%m%d}\n{entries}</BANKTRANLIST><LEDGERBAL><BALAMT>{each.ends[1]}</LEDGERBAL>"
            "<AVAILBAL><BALAMT>1.00</AVAILBAL></STMTRS></STMTTRNRS>\n"
        )

    return f"OFXHEADER:100\n\n<OFX><BANKMSGSRSV1>\n{''.join(map(written, statements))}</BANKMSGSRSV1></OFX>\n"


WRITERS = {"camt.053": camt, "mt940": mt940, "bai2": bai2, "ofx": ofx}
