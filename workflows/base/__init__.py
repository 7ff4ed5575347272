"""What fits the tasks to Luigi: options, fingerprints, targets, and the start and end of a run."""
