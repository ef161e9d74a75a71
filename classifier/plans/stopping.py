"""Why a training ended."""

from enum import StrEnum


class Stopped(StrEnum):
    LIMIT = "limit"  # of iterations or epochs
    ZERO_ERROR = "zero_error"
    GRADIENT = "gradient"
    VALIDATION = "validation"
