"""What a model's score is, and so which figures it is ground for."""

from enum import StrEnum


class Output(StrEnum):
    PROBABILITY = "probability"  # of a positive grade: it can be calibrated, and a cost gives a threshold
    SCORE = "score"  # on a scale of its own: it ranks, and a threshold can be typed
    CALL = "call"  # 1 or 0, which stands for a call or a grade: it neither ranks nor has another threshold
