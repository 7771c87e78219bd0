"""The decimal places that a run reads and stores amounts with."""

from crossfoot.base.money import CODES, Places
from crossfoot.dbt_bridge.catalogue import Catalogue
from crossfoot.intake import stored_money
from crossfoot.intake.history import History
from crossfoot.intake.reported_places import reported_places
from crossfoot.ledger.currencies import CHANGED_IN_BABEL, Currency, format_1_places
from crossfoot.ledger.ledger import Ledger
from crossfoot.ledger.opening import ledger_of
from crossfoot.ledger.runs import Notice
from crossfoot.store import Store


def places_to_read_with(store: Store, catalogue: Catalogue, history: History) -> Places:
    """Format 1's places stay for the currencies that it stored, so that no stored amount changes its value."""
    if not history.places.is_provisional:
        return history.places
    # The whole ledger, since a replay's ends before the run that first stored a currency.
    ledger = ledger_of(store)
    if not (settled := ledger.currencies.places()).is_provisional:
        return settled
    columns = stored_money.money_columns(ledger, store)
    held = ledger.currencies.of_format_1().union(*(column.currencies for column in columns))
    places = {code: count for code, count in format_1_places().items() if code in held}
    assumed = set()
    for code in held.intersection(CHANGED_IN_BABEL):
        proved = stored_money.proved_places(ledger, store, catalogue, columns, code)
        if proved is None:
            proved = reported_places(ledger, catalogue.project.home, code)
        if proved is None:
            assumed.add(code)
        else:
            places[code] = proved
    return Places(places, assumed=frozenset(assumed))


def record_places(ledger: Ledger, places: Places) -> None:
    """Every currency at once, since a rule or a position can store amounts in one that no delivery brings."""
    new = sorted(CODES - ledger.currencies.recorded().keys())
    ledger.draft.add(Currency(currency=code, places=places.of(code)) for code in new)
    notices = [_notice(places, code) for code in new if code in places.assumed or places.differs_from_iso(code)]
    ledger.draft.add(Notice(topic="places", message=message) for message in notices)


def _notice(places: Places, code: str) -> str:
    if code in places.assumed:
        return (
            f"stored {code} amounts are taken to have {places.of(code)} decimal places, as the installed Babel says. "
            "Babel changed them in 2.19, and neither a delivery nor a report shows which version read them. "
            f"Compare one stored {code} amount with its source"
        )
    return (
        f"{code} keeps the {places.of(code)} decimal places that its amounts are stored with, "
        f"where ISO 4217 gives {Places().of(code)}"
    )
