"""The trainings that make up an experiment, and how they are shared out among jobs."""

import random
from collections import Counter
from itertools import groupby
from typing import NamedTuple

import numpy as np

from classifier.plans.recipes import Plan, Recipe, Trains
from classifier.plans.splitting.protocols import KFold, LeaveOneOut
from classifier.plans.splitting.splits import Cohort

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


def train_and_tune(
    plan: Plan, cohort: Cohort[int], tested: frozenset[int], training: Training
) -> tuple[frozenset[int], frozenset[int]]:
    """The patients that have a say in one fit."""
    learners = cohort.apart_from(tested, plan.protocol)
    if isinstance(plan.protocol, KFold | LeaveOneOut):
        learners -= _counterweight(cohort, tested, learners, seed_of(plan.seed, None, training.fold))
    if not plan.uses("tuning_share"):
        return learners, frozenset()
    seed = seed_of(plan.seed, training.realisation, training.fold)
    return cohort.train_and_tune(learners, plan.training_share, plan.tuning_share, seed)


def _counterweight(
    cohort: Cohort[int], tested: frozenset[int], learners: frozenset[int], seed: int
) -> set[int]:
    """Where a fold tests one class only, a patient of the other who sits out too, if one can be spared.

    Else each fit would lean against the class that it is about to score, and a useless model would look
    worse than chance. One of the same site does the same for what a model learns of the sites.
    """
    sides = {positive for one in tested for positive, _name in cohort.labels[one]}
    if len(sides) != 1:
        return set()
    carriers = Counter(label for one in learners for label in cohort.labels[one])
    spare = [
        one
        for one in sorted(learners)
        if all(label[0] not in sides and carriers[label] > 1 for label in cohort.labels[one])
    ]
    sites = {cohort.sites[one] for one in tested}
    nearest = [one for one in spare if cohort.sites[one] in sites] or spare
    return {random.Random(seed).choice(nearest)} if nearest else set()


def seed_of(seed: int, *keys: int | None) -> int:
    """An independent seed for one realisation or fold, whichever job comes to run it."""
    key = tuple(one or 0 for one in keys)
    return int(np.random.SeedSequence(seed, spawn_key=key).generate_state(1)[0])
