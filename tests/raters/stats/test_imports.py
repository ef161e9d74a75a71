import subprocess
import sys
from pathlib import Path


def test_the_statistics_load_nothing_heavy():
    probe = "import sys, raters.stats.summary; print(*sys.modules)"
    root = Path(__file__).parents[3]
    loaded = set(subprocess.check_output([sys.executable, "-c", probe], cwd=root, text=True).split())
    assert not loaded & {"django", "torch", "sklearn", "scipy.stats", "scipy.optimize"}
