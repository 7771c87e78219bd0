import pytest

from crossfoot.base.record_wording import RecordWording, searched_words

WORDS = RecordWording(lambda minor, currency: f"{currency} {int(minor) / 100:.2f}", str)


@pytest.mark.parametrize(
    ("message", "said"),
    [
        ("amount_minor was -25000, is now -20500 (GBP minor units)", "amount was GBP -250.00, is now GBP -205.00"),
        ("amount_minor was -25000, is now -20500", "amount_minor was -25000, is now -20500"),
        ("amount_minor differs", "amount differs"),
        (
            "id = 'the 12' again: fee_minor was 5, is now empty (GBP minor units); n was 5, is now 6",
            "id = 'the 12' again: fee was GBP 0.05, is now empty; n was 5, is now 6",
        ),
        ("the 2026-09-01 file opens with 100 (GBP minor units)", "the 2026-09-01 file opens with GBP 1.00"),
    ],
)
def test_a_figure_is_money_or_keeps_the_name_of_its_units(message, said):
    assert WORDS.message(message) == said


def test_a_search_parts_a_name_at_either_apostrophe_and_keeps_an_amount_whole():
    assert searched_words("O\u2019Neill d'Or 5'500.00") == ["o", "neill", "d", "or", "5'500.00"]
