"""SAM 2.1 (Ravi et al. 2024) for the outline assist. Only `encoder` needs torch: a click needs numpy."""
