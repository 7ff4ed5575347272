"""Distinctive phrases: what a group of documents says more than the others do."""

# `--help` reads these, so they are named without NumPy.
SPREAD, LOG_LIKELIHOOD = "spread", "log-likelihood"
REST, EARLIER = "rest", "earlier"
