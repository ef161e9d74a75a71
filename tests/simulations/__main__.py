"""Print how often each interval and verdict was right, and fail where a target is missed."""

import argparse
import sys
from importlib import import_module
from multiprocessing import Pool

from tests.simulations import MODULES
from tests.simulations.situations import Target

NAMES = {"auc": "AUC", "d": "D", "balanced_accuracy": "balanced accuracy"}


def row(task):
    module, place, studies, seed = task
    situation = import_module(f"tests.simulations.{module}").SITUATIONS[place]
    means = situation.means(studies, seed)
    cells = []
    for target in dict.fromkeys(target for _, target in means):
        figures = (
            f"{NAMES.get(what, what)} {100 * mean:{'+.1f' if target is Target.BIAS else '.1f'}}"
            + ("" if target.is_met(mean) else " **missed**")
            for (what, own), mean in means.items()
            if own is target
        )
        cells.append(f"{target.value[0].capitalize()}: {', '.join(figures)}")
    met = all(target.is_met(mean) for (_, target), mean in means.items())
    return f"| {situation.title} | {studies or situation.studies:,} | {'. '.join(cells)} |", met


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--only", default="", help="a part of a module's name or a situation's title")
    parser.add_argument("--studies", type=int, help="for each situation, in place of its own number")
    parser.add_argument("--seed", type=int, default=0)
    options = parser.parse_args()
    tasks = [
        (module, place, options.studies, options.seed)
        for module in MODULES
        for place, one in enumerate(import_module(f"tests.simulations.{module}").SITUATIONS)
        if options.only in f"{module} {one.title}"
    ]
    print("| Situation | Studies | Percent |\n|---|---|---|")
    missed = False
    with Pool() as pool:
        for line, met in pool.imap(row, tasks):
            print(line, flush=True)
            missed |= not met
    return int(missed)


if __name__ == "__main__":
    sys.exit(main())
