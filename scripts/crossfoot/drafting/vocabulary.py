"""What headers and labels say, in the languages of banks' exports. Words only suggest; arithmetic proves."""

import re
import unicodedata
from functools import lru_cache

from crossfoot.intake.reader import summaries

# From here on, scripts put no spaces between words.
UNSPACED = "\u0e00"


@lru_cache(maxsize=50_000)
def fold(text: str) -> str:
    """Lower-case words with single spaces, and no accents or punctuation."""
    letters = "".join(c for c in unicodedata.normalize("NFKD", text) if not unicodedata.combining(c))
    parted = re.sub(r"(?<=[a-z])(?=[A-Z])", " ", letters)
    return " ".join(re.findall(r"[^\W_]+", parted.casefold().replace("\u0131", "i")))


class Words:
    """Words separated by spaces. `_` joins the words of a phrase, and `*` stands for the rest of a word."""

    def __init__(self, listing: str) -> None:
        spaced: list[str] = []
        unspaced = ["(?!)"]
        for word in listing.split():
            pattern = r"\w*".join(re.escape(fold(part)) for part in word.split("*"))
            (unspaced if word[0] >= UNSPACED else spaced).append(pattern)
        self._pattern = re.compile(rf"\b(?:{'|'.join(spaced)})\b|{'|'.join(unspaced)}")

    def occur_in(self, text: str) -> bool:
        return bool(self._pattern.search(fold(text)))

    def are_all_of(self, text: str) -> bool:
        """Whether the text is one of them, apart from any figures or dates."""
        return bool(self._pattern.fullmatch(" ".join(re.sub(r"\d+", " ", fold(text)).split())))

    def begin(self, text: str) -> bool:
        return bool(self._pattern.match(fold(text)))

    def removed_from(self, text: str) -> str:
        return " ".join(self._pattern.sub(" ", fold(text)).split())


_BALANCE = (
    "balance bal *saldo* solde kontostand guthaben bakiye* egyenleg zůstatek zostatok sold остаток залишок баланс "
    "υπόλοιπο số_dư יתרה الرصيد 残高 余额 餘額 잔액 คงเหลือ"
)
_OUT = (
    "debit debits debited debet* debito* débit* debe dr withdraw* out outflow* outgoing spent soll belastung* "
    "lastschrift ausgang ausgabe* af uit uscit* addebit* dare cargo cargos retiro* egreso* saída* uttag ut hævet "
    "obciążeni* wypłat* borç terhelés výdaj* расход* дебет списание χρέωση חובה مدين 出金 支払 引出 "
    "支出 借方 출금"
)
_IN = (
    "credit credits credited kredit* credito* crédit* haber cr deposit* in inflow* incoming received haben gutschrift* "
    "eingang einnahme* bij entrat* accredit* avere abono* ingreso* entrada* insättning inn indsat uznani* wpłat* "
    "alacak jóváírás příjem приход* кредит зачисление поступлени* πίστωση זכות دائن "
    "入金 預入 預り 預かり 收入 存入 贷方 입금"
)
_FEE = "fee fees commission* charges gebühr* frais comision* comissão commissioni tarifa kosten комиссия 手数料 手续费"
_AMOUNT = (
    "amount* amt gross net total price cost paid tax vat premium money sum value *betrag* umsatz brutto netto montant* "
    "valor importe importo monto bedrag belopp beløp beløb kwota částka suma summa määrä összeg tutar* jumlah сумма "
    "сума ποσό số_tiền סכום المبلغ 金額 金额 금액 deductions deducciones abzüge"
)

BALANCE = Words(_BALANCE)
END_BALANCE = Words(f"{_BALANCE} opening closing")
OUT = Words(_OUT)
IN = Words(_IN)
FEE = Words(_FEE)
AMOUNT = Words(_AMOUNT)
AMOUNT_ITSELF = Words("amount amounts value money paid betrag montant importe importo valor bedrag")
MONEY = Words(f"{_AMOUNT} {_FEE} {_BALANCE} debit debits credit credits withdrawal* deposit deposits soll haben")
TAX_PERIOD = Words("tax_week tax_month tax_quarter tax_year tax_period vat_quarter vat_period")
PRICE = Words("price cost")
PER_UNIT = Words("unit each per price preis* prix precio preço prezzo 単価 单价")
MINOR_UNITS = Words("minor cents paise pence subunits centavos centimes")
MEASURE = Words("rate percent* pct qty quantity count weight ratio score hours lat lon shares *kurs taux points days")
UNITS = Words(
    "litre* liter* litro* gallon* kg kilo* lbs tonnes kwh km miles odometer units hrs minutes menge cantidad heures "
    "*stunden std horas ore uren godzin* timmar timer tunnit часы jours *tage días giorni dagen quantité qté "
    "quantidade qtd qtde quantità aantal anzahl antal ilość miktar количество 数量 時間 수량 fte"
)
"""Of a quantity, unless the header also names money."""
IDENTIFIER = Words(
    "id ref refno reference no nr nro num number numero code key uuid utr rrn arn account acct phone zip iban cheque "
    "check chq *konto referenz* *nummer *nr referencia riferimento documento *beleg* kenmerk "
    "номер 番号 单号 编号 流水号 번호"
)
KEY = Words("id uuid key ref reference utr no nro number fitid referenz referencia riferimento 单号 流水号")
PARTY = Words(
    "account acct client customer merchant user card payer payee vendor supplier store terminal branch phone "
    "member employee file_number batch cheque check chq konto* compte cuenta conta pers personal* mitarbeiter* "
    "matricul* empleado"
)
EVENT = Words("transaction txn trans entry payment psp record movement")
DOCUMENT = Words(
    "invoice order receipt voucher bill claim ticket document doc payout refund transfer sale charge journal "
    "*beleg* rechnung* bestell* facture factura fatura fattura recibo pedido commande"
)
NO_QUANTITY = Words("order invoice document batch item sku version time")
"""Headers that alone name something which may look like a number, and is none."""
SERIAL = Words(
    "s_no sno sl sl_no sr sr_no serial serial_no row row_no line line_no seq no nr nro n lp stt index radnummer"
)
LINE_NUMBER = Words("line item position pos seq sequence split zeile ligne linea")
DATE = Words(
    "*date* *datum time created day at on data fecha dato tarih* päivä* *tag buchung valuta дата "
    "tanggal ngày 日 时间 일자"
)
CURRENCY = Words(
    "curr currenc* currcode ccy cur devise *währung* moneda moeda divisa valuta waluta měna munt* mata_uang "
    "валюта 通貨 币种 货币"
)
_FOREIGN = (
    "foreign original orig local presentment facing instructed fx exchange fremd* origine originale oorspr* utl "
    "utländsk* utenlandsk* udenlandsk* ausland* extranjer* estrangeir* étrang*"
)
FOREIGN = Words(_FOREIGN)
"""Of the currency in which a purchase was priced, which the account's own amounts are never in."""
_HOME = (
    "base home reporting functional accounting accounted ledger_currency company_currency company_code_currency lcy "
    "mst hauswährung hw eigenwährung landeswährung dmbtr"
)
HOME = Words(_HOME)
"""Of an amount that is in the books' own currency on every line."""
CONVERTED = Words(f"{_FOREIGN} {_HOME} converted source target billing")

SIDE_HEADER = Words(
    "direction sign side indicator ind dc cd drcr crdr sens signo segno kennzeichen shkzg movement 收支"
)
CARD = Words(
    "card funding method instrument brand scheme network karte carte tarjeta cartão bandeira forma_de_pag* "
    "método_de_pag* medio_de_pago meio_de_pagamento"
)
CARD_TYPE = Words("debit credit débito crédito debet kredit")
SIDES = (
    (("DR", "D", "DB", "DEBIT", "DBIT"), ("CR", "C", "CREDIT", "CRDT")),
    (("S", "SOLL"), ("H", "HABEN")),
    (("AF",), ("BIJ",)),
    (("OUT", "OUTGOING", "OUTFLOW"), ("IN", "INCOMING", "INFLOW")),
    (("WITHDRAWAL",), ("DEPOSIT",)),
    (("EXPENSE",), ("INCOME",)),
    (("DEBET",), ("CREDIT", "KREDIT")),
    (("DÉBIT",), ("CRÉDIT",)),
    (("DÉBITO", "DEBITO"), ("CRÉDITO", "CREDITO")),
    (("CARGO",), ("ABONO",)),
    (("AUSGABE", "AUSGANG", "BELASTUNG"), ("EINNAHME", "EINGANG", "GUTSCHRIFT")),
    (("支出", "出金"), ("收入", "収入", "入金")),
    (("-",), ("+",)),
)
"""The values of a column that gives an amount's side: money out, then money in."""
KIND = Words(
    "*type* kind category action activity operation *typ *art tipo tur türü rodzaj druh soort jenis loại tip laji "
    "*tyyppi *típus* nature тип вид операция τύπος סוג نوع ประเภท 类型 類型 类别 種別 種類 区分 구분 유형"
)
AGAINST = Words(
    f"{_OUT} purchase* fee fees refund* chargeback* reversal* return* expense* payout* sent sell credit_note "
    "issue issues goods_issue dispatch* outbound outward write_off scrap* disbursement* warenausgang salida sortie "
    "*erstattung remboursement reembolso estorno rimborso возврат 退款 返金 取消 취소 환불 返品 退货 退貨 반품 "
    "credit_memo avoir nota_de_crédito nota_credito nota_di_credito creditnota kreditnota kreditfaktura storno "
    "devolu* reso retour* retur zwrot* korekta iade vratka dobropis palautus hyvitys* återbetalning refusjon "
    "terugbetaling visszatérítés pengembalian hoàn_tiền повернення επιστροφή החזר استرداد คืนเงิน"
)
"""Kinds of line that go the other way from a sale or a receipt."""
INWARD = Words(f"{_IN} receipt receipts goods_receipt inbound inward income wareneingang entrée")
WITH = Words(f"{_IN} payment")

DESCRIPTION = Words(
    "zone guest buyer pupil patient doctor donor campaign listing room route carrier warehouse office grade term "
    "desc descr* narrat* detail* particulars text *text purpose title subject counterparty beneficiar* sender "
    "recipient campus region area team division class course channel source cashier till seller agent driver "
    "vehicle role job plan service goods uom email e_mail by *zweck beschreibung bezeichnung empfänger* "
    "auftraggeber kunde* lieferant* abteilung filiale kategori* ort land libellé intitulé désignation nom "
    "fournisseur salarié produit magasin catégori* concepto detalle nombre cliente proveedor producto tienda "
    "sucursal departamento histórico nome fornecedor funcionário produto loja estabelecimento causale "
    "fornitore prodotto dipendente reparto omschrijving naam klant leverancier opis tytuł nazwa kontrahent "
    "odbiorca popis název beskrivning beskrivelse tekst namn navn kund selite kuvaus nimi saaja asiakas "
    "açiklama müşteri megnevezés közlemény név keterangan nama описание "
    "назначение наименование контрагент 摘要 内容 名 店 商品 取引先 部門 备注 部门 对方 적요 내용 "
    "가맹점 거래처 이름 부서"
)
"""Of a text that says who, what or where. It has no end of values, and none of them says whether the line counts."""
CATEGORY = Words("category")
"""Of a kind that has no end of values."""
NO_KIND = Words("start part cart chart smart product item customer client account user vendor device tax vat")
"""Of a kind that is not the line's own."""
SALES = Words(
    "sale sales invoice purchase charge venta venda vente vendita verkauf verkoop rechnung factura facture fatura "
    "fattura faktura sprzedaż satis prodej försäljning salg myynti penjualan продажа 売上 销售 매출"
)
STAGE = Words("auth authori* preauth* pre_auth* quote quotation estimate proforma pro_forma angebot devis")
"""Kinds of line that come before the one that moves the money."""
TENDER = Words(
    "card cash check cheque ach eft bacs sepa wire transfer bank_transfer direct_debit credit_card debit_card visa "
    "mastercard amex paypal upi pix boleto online pos wallet"
)
"""Ways to pay, which say nothing of the way that the money goes."""

STATUS = Words(
    "*status* state statut état estado stato situação situación result resultado résultat outcome ergebnis esito "
    "durum* tila stav állapot trạng_thái статус состояние 状态 狀態 状態 状況 ステータス 상태 สถานะ الحالة"
)
REVERSAL = Words("revers* storn* *umkehr* extourn* estorn* contra contrapassation сторно deleted gelöscht")
RETURN = Words("refund* chargeback* *erstattung remboursement reembolso rimborso")
REMARK = Words("note notes remark* comment* memo bemerkung* notiz* remarque* observa* opmerking*")
NO_EFFECT = Words("memo none no")
"""What a column such as `Balance impact` says of a line that moves no money."""
REGION = Words("state estado stato état")
ADDRESS = Words("address city zip postcode postal country billing ciudad cidade cep città ville")
PAYOUT = Words("payout settlement fulfillment fulfilment shipping delivery")
"""Of a status that is not the line's own."""
PENDING = Words(
    "pending processing hold authorized authorised authorisation authorization uncleared unposted reserved vorgemerkt "
    "umsatz_vorgemerkt vormerkung en_attente pendiente pendente in_attesa reserverat reservert в_обработке"
)
VOID = Words(
    "reverted declined failed failure cancelled canceled denied rejected refused void* expired abgelehnt "
    "storniert fehlgeschlagen annulé* refusé* échoué* declinad* rechazad* cancelad* anulad* recusad* annullat* "
    "rifiutat* deleted draft abandoned error negad* desfeit* 취소 取消 hylätty peruutettu peruttu epäonnistui avvis* "
    "nekad* makulerad* avbruten afvist annulleret odrzucon* anulowan* zamítnut* zrušen* stornován* elutasítva "
    "sikertelen törölve reddedildi iptal başarisiz respins* anulat* rejeté* rejeitad* respint* afgewezen "
    "geweigerd ditolak gagal dibatalkan 却下 キャンセル 已取消 已拒绝 거절 실패 geannuleerd "
    "mislukt отклонен* отменен* 交易关闭 交易失败 失败 失敗"
)
BOOKED = Words(
    "posted cleared booked complete completed paid paid_out settled captured approved accepted confirmed processed "
    "executed success successful succeeded ok gebucht umsatz_gebucht bezahlt abgeschlossen ausgeführt erfolgreich "
    "comptabilisé* payé* effectué* validé* contabiliza* aprobad* aprovad* pagad* completad* concluíd* eseguit* "
    "voltooid betaald geboekt bokförd bokført zaksięgowan* выполнен* успешно 交易成功 支付成功 成功 完了 완료"
)

UNDER_WAY = Words(
    "open opened closed active new unpaid due overdue awaiting* sent issued invoiced billed submitted viewed part* "
    "refund* shipped delivered fulfilled unfulfilled received available reconciled unreconciled matched done final "
    "valid live deposited reimbursed disputed offen ouvert* abiert* abert* apert*"
)
"""Other states of a line that counts."""
TRIAL = Words("test sandbox")
PAYMENT_METHOD = Words("pay payment payments method tender mode zahlung* paiement pago pagamento")
OWED = Words("due owed owing remaining reste restant* rest* offen* pendiente* a_pagar a_receber residuo avoin*")
"""Of an amount that falls as it is paid."""

TOTAL = Words(
    "total totals totale totali totaal totalt totaux total_général total_geral sum summe gesamt* *summe soma suma "
    "somme summa razem celkem spolu összesen toplam yhteensä i_alt jumlah итого всего разом σύνολο "
    "合計 合计 总计 總計 합계"
)
SUBTOTAL = Words(summaries.SUBTOTAL)
OPENING = Words(summaries.OPENING)
CLOSING = Words(summaries.CLOSING)
WHOLE = Words("count items records rows lines transactions entries anzahl version year month week line seq 件数 笔数")
"""Of a number that never has a fraction."""
BATCH = Words("batch batch_number batch_no batch_id settlement_id payout_id")
HOLDER = Words(
    "emp staff worker personnel personalnummer matricule empleado tenant unit student subscriber policy "
    "sku item product article artikel part material asset isin ticker symbol security fund project gl cost_cent*"
)
"""Like PARTY, of someone or something that is listed again in each period."""
PERIOD = Words("period* month mois monat* mes mês mese maand zeitraum")
CHANGED = Words("*modified* *updated* changed modstamp geändert* modifi* actualiza* atualiza*")
LIFE_EVENT = Words("hire* birth* dob joined joining since eintritt* geburt*")
AS_OF = Words("snapshot as_of as_at asof stichtag")
STANDING = Words(
    "aging ageing aged outstanding unpaid open_invoice* open_item* open_bill* open_order* open_balance open_amount "
    "overdue past_due trial_balance balance_sheet holdings snapshot offene_posten saldenliste "
    "awaiting* impayé* unbezahlt* impagad* openstaand* em_aberto insolut* balance_âgée antigüedad_de_saldos "
    "active mrr arr roster headcount backlog pipeline debtors creditors receivables payables opos "
    "contas_a_receber contas_a_pagar cuentas_por_cobrar cuentas_por_pagar *reskontra *reskontro należności rozrachunki "
    "scadenzario scadenziario partite_aperte"
)
"""Of a report of how things stand on a day."""
STOCK = Words(
    "stock inventory on_hand valuation closing_qty asset_register portfolio *bestand inventur inventario estoque "
    "inventaire magazyn* zapas* magazzino giacenz* voorraad* lager existencias"
)
"""The same, where its lines have no date."""
_CUMULATIVE = (
    "ytd qtd mtd fytd itd year_to_date quarter_to_date month_to_date inception_to_date cumulative cumul cumulé* "
    "kumuliert* aufgelaufen* acumulad* cumulatief progressivo нарастающим 累計 累计 누계"
)
CUMULATIVE = Words(_CUMULATIVE)
TO_DATE = Words(f"{_CUMULATIVE} to_date")
"""Of an amount. Elsewhere `To date` ends a range."""
COUNT = Words(
    "count records rows lines transactions items entries anzahl nombre aantal antal registros movimientos movimenti "
    "lançamentos opérations buchungen umsätze 件数 笔数"
)
OWNER = Words(
    "name employee claimant cardholder holder customer client store shop branch site location dept department entity "
    "company merchant tenant property *inhaber mitarbeiter titulaire titular"
)
"""Of a title that says whose lines a file holds."""
OWN_ACCOUNT = Words(
    "account acct a_c iban iban_bban konto kontonummer kontonr auftragskonto iban_auftragskonto compte cuenta conta "
    "conto rekening rekeningnummer счет 口座 口座番号 账号"
)
"""The whole of a header, but for a word such as `number`. A counterparty's has more to it."""
OWN_COMPANY = Words(
    "subsidiary entity legal_entity company company_code company_account merchant_account merchant_id mandant "
    "buchungskreis"
)
"""The whole of a header that says whose books a line is in."""
NUMBER = Words("number num no nr n id numéro numero de di da my own our bank")
ACCOUNT = Words("account acct iban wallet product konto* compte cuenta conta conto rekening счет 口座 账号")
UNBOOKED = Words("pending vorgemerkt vormerkung umsatz_vorgemerkt en_attente pendiente pendente reserverat reservert")
NOT_ENGLISH = Words(
    "fecha nombre importe monto neto saldo cargo abono precio cliente concepto descripción empleado "
    "montant solde libellé"
)
"""Headers of the countries, such as Mexico and Canada, whose own currency is written `$` too."""
AVAILABLE = Words("availab* avail verfügbar* disponib* dispon*")
"""Of a balance that pending lines or an overdraft move too."""
BOOKING = Words("post posted posting booked booking cleared clearing buchung* bokför* bokført")
RUNNING_BALANCE = Words(f"{_BALANCE} running_balance running_bal account_balance closing_balance available_balance")
