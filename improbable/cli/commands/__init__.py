"""One module for each subcommand, with a function `run` that takes its parsed arguments."""
