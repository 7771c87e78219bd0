"""Reconciliation for dbt. From Python, call `crossfoot.publish()`; everything else is the `crossfoot` command."""

from crossfoot.api import publish
from crossfoot.failures import CrossfootError, EngineError, LockHeldError, UsageError
from crossfoot.outcome import Outcome

__all__ = ["CrossfootError", "EngineError", "LockHeldError", "Outcome", "UsageError", "publish"]
