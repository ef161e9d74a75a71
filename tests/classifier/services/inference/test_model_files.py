import json
from io import BytesIO
from zipfile import ZipFile

import numpy as np
import pytest
import safetensors.numpy

from classifier.engine.errors import EngineError
from classifier.engine.linear.head import LinearHead
from classifier.engine.weight_files import require_usable
from classifier.plans.recipes import Plan
from classifier.services.inference.model_files import FACTS, SUMMARY, WEIGHTS, load_model_file, write_model
from classifier.services.predictors.operating_points import adopt_point
from classifier.services.predictors.origins import provider_of
from oralsite.refusal import Refusal
from tests.classifier.cohort import add_cohort, train


def members_of(predictor):
    write_model(predictor=predictor, target=(file := BytesIO()), actor=None)
    with ZipFile(file) as archive:
        return {name: archive.read(name) for name in archive.namelist()}


def load(project, members):
    with ZipFile(file := BytesIO(), "w") as archive:
        for name, content in members.items():
            archive.writestr(name, content)
    return load_model_file(project=project, source=file, actor=None)


def test_a_file_carries_the_adopted_point_beside_the_planned_one(project, lead):
    add_cohort(project, 10)
    model = train(project, recipe="texture", calibrated=True, miss_cost=2)
    point = adopt_point(predictor=model, name="Screening", miss_cost=9, actor=lead)
    members = members_of(model)
    assert json.loads(members[FACTS])["threshold"] == point.threshold
    loaded = load(project, members)
    arrived = loaded.operating_point()
    assert (arrived.name, arrived.threshold, arrived.miss_cost) == ("Screening", point.threshold, 9)
    assert (loaded.name, loaded.threshold) == (f"{model.name} (2)", model.threshold)
    assert provider_of(loaded).threshold_at(9) == pytest.approx(point.threshold)

    adopt_point(predictor=loaded, name="Strict", miss_cost=0.5, actor=lead)
    card = members_of(loaded)["README.md"].decode()
    assert (card.count("## Calls on new images"), "“Strict”" in card) == (1, True)


def test_a_damaged_file_is_refused_and_leaves_no_model(project):
    add_cohort(project, 6)
    members = members_of(train(project, recipe="texture"))
    weights, summary, head = members[WEIGHTS], members[SUMMARY], LinearHead.from_bytes(members[WEIGHTS])
    for changed, why in [
        ({WEIGHTS: weights[: len(weights) // 2]}, "weights in this model file are damaged"),
        ({WEIGHTS: weights[:-1]}, "damaged"),
        ({WEIGHTS: b""}, "damaged"),
        ({WEIGHTS: LinearHead(head.weights, np.nan).to_bytes()}, "damaged"),
        ({WEIGHTS: LinearHead(head.weights[1:], 0).to_bytes()}, "of another model"),
        ({WEIGHTS: summary}, "of another model"),
        ({WEIGHTS: LinearHead(-head.weights, head.bias).to_bytes()}, "has changed"),
        ({SUMMARY: summary[:-8]}, "summary of its training samples is damaged"),
        ({SUMMARY: b""}, "damaged"),
    ]:
        with pytest.raises(Refusal, match=why):
            load(project, members | changed)
    with pytest.raises(Refusal, match="not a whole model file"):
        load(project, {name: content for name, content in members.items() if name != SUMMARY})
    assert project.predictors.count() == 1


@pytest.mark.parametrize(
    ("options", "format_name", "shapes"),
    [
        ({"recipe": "probe"}, "linear-head/1", {"weights": (9,), "bias": (1,)}),
        ({"recipe": "finetune"}, "finetuned/1", {"head.weight": (2, 9), "head.bias": (2,)}),
        (
            {"recipe": "mlp", "size": 32, "layers": 2, "width": 5},
            "mlp/1",
            {"weights": (1024, 5), "biases": (5,), "upper": (42,)},
        ),
    ],
)
def test_weights_must_fit_the_recipe_and_the_number_of_classes(options, format_name, shapes):
    plan = Plan().with_options(**options)
    tensors = {name: np.ones(shape, np.float32) for name, shape in shapes.items()}
    weights = safetensors.numpy.save(tensors, metadata={"format": format_name})
    require_usable(weights, plan, 2)
    for other, classes in ((weights, 3), (safetensors.numpy.save(tensors), 2)):
        with pytest.raises(EngineError, match="of another model"):
            require_usable(other, plan, classes)
