"""A penalised regression on other models' scores and on fields. It needs no torch."""
