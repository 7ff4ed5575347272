"""Improbable from Python: `run` a task, `read` a stage, or ask a query. Each gives an Arrow table."""

from improbable.api import RunError, read, run
from improbable.retrieval.api import concordance, search, trend

__all__ = ["RunError", "concordance", "read", "run", "search", "trend"]
