"""The trainings that make up an experiment, and how they are shared out among jobs."""

from itertools import groupby
from typing import NamedTuple

import numpy as np

from classifier.plans.recipes import Plan, Recipe, Trains

MLPS_IN_A_JOB = 250


class Training(NamedTuple):
    fold: int | None  # None for the final refit
    realisation: int  # from 1


def trainings_of(plan: Plan, folds: int) -> list[Training]:
    first = [Training(fold, 1) for fold in (*range(1, folds + 1), None)]
    return first + [
        Training(fold, r) for r in range(2, plan.realisations + 1) for fold in range(1, folds + 1)
    ]


def split_into_jobs(plan: Plan, trainings: list[Training]) -> list[list[Training]]:
    """Trainings that have their costliest work in common go into one job."""
    if plan.recipe is Recipe.FINETUNE and plan.trains is not Trains.HEAD:
        return [[training] for training in trainings]
    jobs: list[list[Training]] = [[]]
    for _, of_realisation in groupby(trainings, key=lambda training: training.realisation):
        if len(jobs[-1]) >= MLPS_IN_A_JOB:
            jobs.append([])
        jobs[-1] += of_realisation
    return jobs


def seed_of(seed: int, *keys: int | None) -> int:
    """An independent seed for one realisation or fold, whichever job comes to run it."""
    key = tuple(one or 0 for one in keys)
    return int(np.random.SeedSequence(seed, spawn_key=key).generate_state(1)[0])
