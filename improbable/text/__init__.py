"""What a term is."""
