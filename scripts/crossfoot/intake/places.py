"""The decimal places that a run reads and stores amounts with."""

from crossfoot.declarations.catalogue import Catalogue
from crossfoot.engines.base import Engine
from crossfoot.intake.history import History
from crossfoot.money import Places


def places_to_read_with(engine: Engine, catalogue: Catalogue, history: History) -> Places:
    return history.places
