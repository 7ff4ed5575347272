"""The parts of the key-phrase stage: tokens, then languages, roles, candidates, and the formula that ranks them."""
