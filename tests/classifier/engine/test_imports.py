import subprocess
import sys


def test_planning_and_scoring_load_no_heavy_library():
    """The web process imports these, and must start quickly."""
    script = (
        "import sys\n"
        "from classifier.engine import colour, errors\n"
        "from classifier.engine.linear import head\n"
        "from classifier.plans import presets, votes, windows\n"
        "from classifier.plans.splitting import splits\n"
        "print(sorted({'django', 'scipy', 'sklearn', 'torch'} & sys.modules.keys()))"
    )
    assert subprocess.check_output([sys.executable, "-c", script], text=True).strip() == "[]"
