"""The texture recipe: a regression on local binary patterns."""
