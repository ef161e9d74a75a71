"""What a panel's arrays hold where there is no answer. Every answer is 0 or more."""

MISSING = -1
DECLINED = -2  # "cannot assess"
