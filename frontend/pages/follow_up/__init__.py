"""Recording follow-up, importing it and naming its versions."""
