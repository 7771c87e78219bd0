"""The labels of lines that give a balance or a subtotal, and so are no transactions.

Words are separated by spaces. `_` joins the words of a phrase, and `*` stands for the rest of a word.
"""

import re
import unicodedata

SUBTOTAL = (
    "subtotal* sub_total* grand_total* day_total* daily_total* page_total* batch_total* month_total* monthly_total* "
    "total_for zwischensumme tagessumme sous_total 小計 小计"
)
OPENING = (
    "opening_balance beginning_balance starting_balance previous_balance initial_balance balance_forward b_f b_fwd "
    "balance_b_f balance_b_fwd brought_forward balance_brought_forward anfangssaldo anfangsbestand alter_saldo "
    "alter_kontostand saldovortrag eröffnungssaldo saldo_anterior saldo_inicial saldo_iniziale solde_initial "
    "ancien_solde solde_précédent beginsaldo ingående_saldo saldo_początkowe saldo_awal входящий_остаток 繰越 前月繰越 "
    "前日繰越 期初余额"
)
CLOSING = (
    "closing_balance ending_balance final_balance c_f c_fwd balance_c_f balance_c_fwd carried_forward "
    "balance_carried_forward endsaldo schlusssaldo endbestand neuer_saldo neuer_kontostand tagessaldo kontostand saldo "
    "s_a_l_d_o saldo_final saldo_finale saldo_do_dia saldo_atual solde solde_final nouveau_solde eindsaldo "
    "utgående_saldo saldo_końcowe saldo_akhir исходящий_остаток 期末余额"
)
# `Total` alone is left out, since it is also a payee.
TOTAL = "totals totaal totalt totaux total_général total_geral total_do_dia total_del_día summe gesamt итого 合計 合计"
PAGING = "page seite página pagina showing displaying rows records results"
LINKING = "as of at on per for am vom zum au du al em el a the in"
MONTHS = "jan* feb* mar march apr* may jun june jul july aug* sep sept september oct* nov november dec december"

# DuckDB and Python must read these alike, and they differ on what `\W` is beyond ASCII.
PUNCTUATION = r"[ -/:-@_\x60\xa0\[\]\-–：]"  # noqa: RUF001
FIGURES = rf"(?:{PUNCTUATION}|[0-9])"


def _letter(letter: str) -> str:
    if letter in "_*":
        return f"{PUNCTUATION}+" if letter == "_" else "[a-z]*"
    plain = unicodedata.normalize("NFKD", letter)[0]
    return f"[{letter}{plain}]" if plain != letter else re.escape(letter)


def _any_of(*listings: str) -> str:
    return "|".join("".join(map(_letter, word)) for listing in listings for word in listing.split())


PATTERN = (
    f"(?i)(?:{FIGURES}*(?:{_any_of(OPENING, CLOSING, SUBTOTAL, TOTAL)})"
    f"(?:{FIGURES}+(?:{_any_of(LINKING, MONTHS)}))*{FIGURES}*"
    f"|(?:{_any_of(PAGING)}){FIGURES}+(?:of|von|de|sur|di|van){FIGURES}+[a-z]*{PUNCTUATION}*)"
)
"""The whole of a cell that is such a label, with any date or figures, or that says which part of a whole a file is."""
NAMES_A_TOTAL = f"(?i)total|{_any_of(SUBTOTAL, TOTAL)}"
