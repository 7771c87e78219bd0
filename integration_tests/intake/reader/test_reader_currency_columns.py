"""A column of currencies that the declaration does not mention."""

import pytest

from reader_cases import declare, load, money, text


@pytest.mark.parametrize("header", ["Currency", "currency_code", "Währung"])
def test_one_that_contradicts_the_declared_currency_is_refused(header):
    result = load(declare(text("id"), money()), f"id,amount,{header}\nT1,1.00,USD\nT2,2.00,sek\n")
    assert f"line 3: `sek` under {header} contradicts `currency: USD`" in result.refusal("SCHEMA_MISMATCH")


@pytest.mark.parametrize(
    ("columns", "content"),
    [
        ([money()], "id,amount,currency\nT1,1.00,usd\n"),
        ([money()], "id,amount,Original currency\nT1,1.00,SEK\n"),
        ([money()], "id,amount,Foreign amount,Currency\nT1,1.00,9.00,SEK\n"),
        ([money(header="Amount (USD)")], "id,Amount (USD),Currency\nT1,1.00,SEK\n"),
        ([money(), text("currency")], "id,amount,currency\nT1,1.00,SEK\n"),
    ],
)
def test_one_that_agrees_or_is_accounted_for_is_not(columns, content):
    assert load(declare(text("id"), *columns), content).values("amount") == [100]
