"""Each image's tissue: found once, stored, corrected by hand, and checked for quality."""
