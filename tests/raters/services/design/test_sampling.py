from collections import Counter

from hypothesis import given
from hypothesis import strategies as st

from raters.services.design.sampling import stratified_sample

STRATA = dict(enumerate([("none", n % 3) for n in range(60)] + [("mild", 0)] * 39 + [("severe", 0)]))


def test_sample_keeps_the_mix_and_the_rare_grade():
    drawn = Counter(STRATA[key] for key in stratified_sample(STRATA, 21, seed=1))
    assert drawn == {("none", 0): 4, ("none", 1): 4, ("none", 2): 4, ("mild", 0): 8, ("severe", 0): 1}


def test_the_seed_alone_decides_the_sample():
    backwards = dict(reversed(STRATA.items()))
    assert stratified_sample(STRATA, 20, seed=1) == stratified_sample(backwards, 20, seed=1)
    assert stratified_sample(STRATA, 20, seed=1) != stratified_sample(STRATA, 20, seed=2)


@given(st.lists(st.tuples(st.sampled_from("abcd"), st.booleans()), min_size=1, max_size=30), st.data())
def test_sample_has_the_size_asked_for(grades, data):
    size = data.draw(st.integers(1, len(grades)))
    assert len(set(stratified_sample(dict(enumerate(grades)), size, seed=0))) == size
