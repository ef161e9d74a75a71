"""A study against follow-up: who was at risk, and whose grades foretold what became of them."""
