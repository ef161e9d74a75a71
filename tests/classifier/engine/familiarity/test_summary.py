import numpy as np
import pytest

from classifier.engine.errors import EngineError
from classifier.engine.familiarity.summary import WIDTH, Summary, nearest_rows, summarise


def patients_like(count, each, seed, centre=0.0):
    """Samples of one patient are far more alike than those of two."""
    generator = np.random.default_rng(seed)
    own = generator.normal(centre, 1, (count, 1, WIDTH))
    features = own + generator.normal(0, 0.1, (count, each, WIDTH))
    return features.reshape(-1, WIDTH).astype(np.float32), np.repeat(np.arange(count), each)


@pytest.mark.parametrize("each", [4, 20])
def test_the_limit_holds_for_other_patients_and_not_for_another_population(each):
    summary = summarise(*patients_like(40, each, seed=1))
    others = summary.distances(patients_like(300, 1, seed=2)[0])
    assert (others > 1).mean() < 0.05
    assert np.median(others) > 0.7
    assert (summary.distances(patients_like(50, 1, seed=3, centre=1)[0]) > 1).all()


def test_one_stray_picture_among_the_training_samples_does_not_open_the_limit():
    features, patients = patients_like(20, 1, seed=1)
    features[0] = np.random.default_rng(2).normal(0, 30, WIDTH)
    assert (summarise(features, patients).distances(patients_like(20, 1, seed=3, centre=3)[0]) > 1).all()


def test_a_patient_with_a_whole_slide_weighs_no_more_than_the_others():
    features, patients = patients_like(6, 1, seed=1)
    many = [0] * 500 + list(range(6))
    assert summarise(features[many], patients[many]).centre == pytest.approx(features.mean(axis=0), abs=1e-5)


def test_no_patient_can_be_read_back_from_a_summary():
    features, patients = patients_like(9, 1, seed=1)
    summary = Summary.from_bytes(summarise(features, patients).to_bytes())
    assert len(summary.axes) == 4
    for row in (summary.centre, *summary.axes):
        assert max(abs(np.corrcoef(row, one)[0, 1]) for one in features) < 0.9
    assert summarise(features[:4], patients[:4]) is None


def test_a_summary_survives_its_file_and_a_damaged_one_is_refused():
    features, patients = patients_like(8, 2, seed=1)
    summary = summarise(features, patients)
    stored = summary.to_bytes()
    assert Summary.from_bytes(stored).distances(features) == pytest.approx(summary.distances(features))
    without_limit = Summary(summary.centre, summary.axes, summary.variances, 0).to_bytes()
    narrow = Summary(summary.centre[:5], summary.axes, summary.variances).to_bytes()
    for damaged in (stored[:-4], b"", without_limit, narrow):
        with pytest.raises(EngineError, match="damaged"):
            Summary.from_bytes(damaged)


def test_the_nearest_samples_are_each_of_another_patient():
    features, patients = patients_like(6, 3, seed=1)
    rows = nearest_rows(features[[7]], features, patients, 4)
    assert patients[rows[0]] == 2
    assert len(set(patients[rows])) == 4
