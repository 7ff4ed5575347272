"""Looking things up in published results: what the report and the commands share."""
