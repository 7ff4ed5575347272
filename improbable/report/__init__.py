"""The report: a static site made of the published results."""
