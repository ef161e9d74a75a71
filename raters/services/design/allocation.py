"""Who reads which case, and in what order."""

from collections import Counter
from collections.abc import Collection, Mapping, Sequence

import numpy as np

# No vowels, so that no word appears, and nothing that looks like 0 or 1.
ALIAS_CHARACTERS = np.array(list("BCDFGHJKMNPRSTVWXZ23456789"))


def balanced_split(
    eligible: Mapping[int, Sequence[int]],
    holders: Mapping[int, Collection[int]],
    each: int,
    random: np.random.Generator,
) -> list[tuple[int, int]]:
    """The further (case, rater) pairs that bring each case to `each` raters, as far as its eligible go.

    It takes whoever has least to read and, among those, whoever has shared the fewest cases with the rest.
    """
    load = Counter(rater for raters in holders.values() for rater in raters)
    together: Counter[tuple[int, int]] = Counter()
    added = []
    cases = list(eligible)
    # Cases that few may read go first, while those few still have room.
    for case in sorted(
        (cases[place] for place in random.permutation(len(cases))), key=lambda one: len(eligible[one])
    ):
        chosen = list(holders.get(case, ()))
        free = [int(one) for one in random.permutation(eligible[case]) if one not in chosen]
        while free and len(chosen) < each:
            least = min(load[one] for one in free)
            rested = [one for one in free if load[one] == least]
            rater = min(rested, key=lambda one: sum(together[one, other] for other in chosen))
            together.update(pair for other in chosen for pair in ((rater, other), (other, rater)))
            load[rater] += 1
            free.remove(rater)
            chosen.append(rater)
            added.append((case, rater))
    return added


def reading_order(cases: Sequence[int], repeats: int, random: np.random.Generator) -> list[tuple[int, int]]:
    """Each case with its repeat number. A repeat comes a third of the list or more after the first."""
    order, gap = random.permutation(cases).tolist(), _gap(len(cases))
    placed = [(float(place), case, 0) for place, case in enumerate(order)]
    for place in random.permutation(max(0, len(order) - gap))[:repeats]:
        placed.append((random.uniform(place + gap, len(order)), order[place], 1))
    return [(case, repeat) for _, case, repeat in sorted(placed)]


def repeats_among(cases: int, repeats: int) -> int:
    """How many of the `repeats` a list of so many cases has room for."""
    return min(repeats, max(0, cases - _gap(cases)))


def _gap(cases: int) -> int:
    return max(1, cases // 3)


def fresh_aliases(count: int, taken: Collection[str], random: np.random.Generator) -> list[str]:
    aliases: dict[str, None] = {}
    while len(aliases) < count:
        drawn = random.choice(ALIAS_CHARACTERS, (count - len(aliases), 6)).view("U6").ravel().tolist()
        aliases |= {alias: None for one in drawn if (alias := f"{one[:3]}-{one[3:]}") not in taken}
    return list(aliases)
