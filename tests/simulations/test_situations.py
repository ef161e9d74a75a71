from importlib import import_module

import numpy as np
import pytest

from tests.simulations import MODULES

SITUATIONS = [one for name in MODULES for one in import_module(f"tests.simulations.{name}").SITUATIONS]


@pytest.mark.parametrize("situation", SITUATIONS, ids=lambda one: one.title)
def test_a_short_run_is_in_keeping_with_each_target(situation):
    for (what, target), outcomes in situation.outcomes(max(situation.studies // 16, 20)).items():
        chance = 2.5 * np.std(outcomes) / np.sqrt(len(outcomes))
        assert target.is_met(np.mean(outcomes), allowance=chance), (what, target, np.mean(outcomes))
