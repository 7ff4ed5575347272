"""Search, concordance and trend. They scan the prepared documents' terms, so there is no index to build or go stale."""
