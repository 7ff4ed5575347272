"""The counts and formulas behind trigrams and tf-idf."""
