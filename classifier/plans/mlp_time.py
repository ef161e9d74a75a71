"""Roughly how long an MLP takes to train on two CPU cores, without loading torch."""

# The Gram matrix takes 20 bytes for each pair of samples: 1.3 GB. Past it, products go through the pixels.
MOST_GRAM_SAMPLES = 8000

# Fitted to searches on the CPU that docs/benchmarks.md names.
MULTIPLY_ADDS_A_SECOND = 6e10
SECONDS_A_VALUE = 1.2e-8  # for each pre-activation in an iteration: tanh, and the optimiser's sums
SECONDS_A_WEIGHT = 6e-9  # to draw it
USUAL_ITERATIONS = 16  # before the tuning patients stop it


def realisation_seconds(
    *, samples: int, size: int, layers: int, width: int, fits: int, iterations: int
) -> float:
    """All fits of one realisation, which share their initial weights."""
    through_pixels = 5 / 4 * samples * size**2 * width
    lift = 5 * samples**2 * width if samples <= MOST_GRAM_SAMPLES else 2 * through_pixels
    values = 4 * samples * width
    upper = 6 * values * width * (layers - 1)
    iteration = (lift + upper) / MULTIPLY_ADDS_A_SECOND + values * (layers + 1) * SECONDS_A_VALUE
    start = through_pixels / MULTIPLY_ADDS_A_SECOND + size**2 * width * SECONDS_A_WEIGHT
    return start + fits * min(iterations, USUAL_ITERATIONS) * iteration
