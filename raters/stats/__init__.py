"""Statistics of the ratings table. Each takes the table, or a panel of it, and nothing else. No Django."""

from raters.stats.panel import Panel, Standard
from raters.stats.rating import AIDED, NOT_READ, UNAIDED, Call, Kind, Rating, Sitting, Unit
from raters.stats.table import RatingsTable

__all__ = [
    "AIDED",
    "NOT_READ",
    "UNAIDED",
    "Call",
    "Kind",
    "Panel",
    "Rating",
    "RatingsTable",
    "Sitting",
    "Standard",
    "Unit",
]
