"""Training and scoring, with a folder for each recipe. Pure, and the only importer of torch."""

import os

# Read as torch loads: an operation that Apple's GPU lacks then runs on the processor.
os.environ.setdefault("PYTORCH_ENABLE_MPS_FALLBACK", "1")
