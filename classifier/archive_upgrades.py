"""The classifier's rows of an older archive, as the next version writes them."""

from collections.abc import Iterator

from oralsite.archiving import Row, Rows

RENAMED = {"classifier.run": {"experiment": "predictor"}, "classifier.search": {"design": "stored_design"}}
TARGET = ("unit", "scale", "positive", "grades", "domain")
SAMPLES = ("sha256", "kind", "size", "microns_per_pixel")


def split_off_predictors(old: Rows, label: str) -> Iterator[Row]:
    """In version 1, a loaded model is an experiment with a card, and a made-up dataset, split and job."""
    if label in ("classifier.predictor", "classifier.experiment", "classifier.loadedmodel"):
        yield from _models(old, label)
    elif label in ("classifier.dataset", "classifier.split", "jobs.job"):
        link = label.partition(".")[2]
        made_up = {row[link] for row in old("classifier.experiment") if row["card"]}
        yield from (row for row in old(label) if row["id"] not in made_up)
    elif label == "classifier.fit":
        loaded = {row["id"] for row in old("classifier.experiment") if row["card"]}
        yield from (row for row in old(label) if row["experiment"] not in loaded)
    elif names := RENAMED.get(label):
        yield from ({names.get(name, name): value for name, value in row.items()} for row in old(label))
    else:
        yield from old(label)


def mark_unlogged_thresholds(old: Rows, label: str) -> Iterator[Row]:
    """Version 1 logged tests on the locked patients, but not the costs that were tried afterwards."""
    added = {"logs_thresholds": False} if label == "classifier.evaluation" else {}
    return (row | added for row in old(label))


def _models(old: Rows, label: str) -> Iterator[Row]:
    datasets = {row["id"]: row for row in old("classifier.dataset")}
    for row in old("classifier.experiment"):
        dataset = datasets[row["dataset"]]
        planned = {"id": row["id"], "predictor_ptr": row["id"], "stored_plan": row["plan"]}
        if label == "classifier.predictor":
            yield {
                **_some(row, "id", "name", "created_by", "created_at"),
                **_some(dataset, *TARGET),
                "origin": "loaded" if row["card"] else "trained",
                "threshold": 1 / (1 + row["plan"]["miss_cost"]),
            }
        elif label == "classifier.experiment" and not row["card"]:
            yield planned | _some(row, "dataset", "split", "job") | {"stored_results": row["results"]}
        elif label == "classifier.loadedmodel" and row["card"]:
            [fit] = (one for one in old("classifier.fit") if one["experiment"] == row["id"])
            yield {
                **planned,
                **_some(fit, "weights", "calibration", "environment"),
                "heat_limit": row["results"]["heat_limit"],
                "training_data": _some(dataset, *SAMPLES),
                "card": row["card"],
            }


def _some(row: Row, *names: str) -> Row:
    return {name: row[name] for name in names}
