"""Teaching an outliner and proposing with it: `python -m tests.benchmarks.outliner [--quick]`.

Ten fields of 3 megapixels teach: the six with outlines, and mirror images of four. Each side teaches in a
process of its own, whose start counts, and tries itself in five folds. The baseline is a script with
transformers' DINOv2-small at 672 x 504 and scikit-learn's logistic regression. `ratio` is the first teaching,
and `ratio_proposal` one field with the network loaded. Without `--quick`, it also measures the accuracy.
The outlines are stand-ins, and those of the border are model-labelled.
"""

import argparse
import json
import sys
import time
from itertools import combinations
from pathlib import Path
from statistics import median
from tempfile import TemporaryDirectory

import numpy as np
import shapely
from PIL import Image
from scipy.stats import bootstrap, spearmanr

from annotations.geometry.border_cutouts import Row
from annotations.geometry.borders import cutouts_along
from classifier.engine.outliner.teaching import teach
from classifier.engine.training import Folders
from tests.benchmarks.importing import MANAGE, new_project, timed
from tests.classifier.engine.outliner import lessons

LABELS = ("epithelium", "connective tissue")
DESIGNED_ON = 30  # the first wounds by name; no choice was made on the others


def write_fields(folder):
    """A mirror image is of the same patient."""
    rows = ["file,patient"]
    for kind in ("images", "outlines"):
        (folder / kind).mkdir()
    for at, field in enumerate((lessons.fields() * 2)[:10]):
        pixels, outlines = field.scene.picture.pixels, field.outlines
        if at >= len(lessons.fields()):
            pixels = pixels[:, ::-1]
            outlines = [shapely.affinity.scale(one, -1, origin=(pixels.shape[1] / 2, 0)) for one in outlines]
        Image.fromarray(pixels).save(folder / f"images/{at}.jpg", quality=95)
        features = [
            {
                "type": "Feature",
                "geometry": one.__geo_interface__,
                "properties": {"classification": {"name": name}},
            }
            for name, one in zip(LABELS, outlines, strict=True)
        ]
        (folder / f"outlines/{at}.geojson").write_text(
            json.dumps({"type": "FeatureCollection", "features": features})
        )
        rows.append(f"{at}.jpg,{field.person}")
    (folder / "sheet.csv").write_text("\n".join(rows))


def speed(folder, folders):
    write_fields(folder)
    with new_project() as env:
        sheet = "--sheet", folder / "sheet.csv"
        timed([*MANAGE, "import-images", "P", folder / "images", "--kind", "histology", *sheet], env)
        named = [f"--label={one}={one}" for one in LABELS]
        timed([*MANAGE, "import-annotations", "P", folder / "outlines", *named], env)
        ours, first = timed([*MANAGE, "learn-outlines", "P", "--labels", ",".join(LABELS)], env)
        again = timed([*MANAGE, "learn-outlines", "P", "--again", str(ours["outliner"])], env)[1]
        plain, of_plain = timed([sys.executable, "-m", "tests.benchmarks.plain_outliner", folder], env)
    assert ours["dice"]["value"] > plain["dice"] - 0.02, (ours["dice"], plain)
    model, times = lessons.taught_model(lessons.fields()[:2], lessons.TISSUES, folders), []
    for field in lessons.fields()[2:5]:
        start = time.perf_counter()
        cutouts_along(lessons.border_of(model.outline(field.scene)), Row(lessons.CUTOUT), 2048, 1536)
        times.append(time.perf_counter() - start)
    return {
        "ours": {
            "teaching_seconds": first["seconds"],
            "again_seconds": again["seconds"],
            "proposal_seconds": median(times),
            "dice": ours["dice"]["value"],
        },
        "baseline": {"teaching_seconds": of_plain["seconds"]} | plain,
        "ratio_proposal": plain["proposal_seconds"] / median(times),
        "ratio": of_plain["seconds"] / first["seconds"],
    }


def border(folders):
    """Over the 15 ways to split the six fields into three pairs."""
    fields, figures = lessons.fields(), {}
    for pair in combinations(range(len(fields)), 2):
        others = [one for at, one in enumerate(fields) if at not in pair]
        model = lessons.taught_model(others, lessons.TISSUES, folders)
        figures[pair] = [lessons.border_figures(model, at) for at in pair]
    splits = [one for one in combinations(figures, 3) if len(set().union(*one)) == len(fields)]
    found, right, cutouts = np.array([[row for pair in one for row in figures[pair]] for one in splits]).T
    of_splits = {"found": found.mean(0), "right": right.mean(0), "cutouts": np.median(cutouts, 0)}
    return {name: {"mean": one.mean(), "worst": one.min()} for name, one in of_splits.items()}


def wounds(folders, count):
    every = lessons.masked("wounds")
    model, unseen = lessons.taught_model(every[:count], lessons.LESION, folders), every[DESIGNED_ON:]
    found = sorted(((model.outline(one.scene), one) for one in unseen), key=lambda one: one[0].certainty)
    dice = [lessons.dice(one.outlines[0], own.polygons[0]) for own, one in found]
    return summary(dice) | {
        "least_certain_10": np.mean(dice[:10]),
        "most_certain_10": np.mean(dice[-10:]),
        "rank_correlation": spearmanr(dice, range(len(dice))).statistic,
        "corners": median(len(one.exterior.coords) - 1 for own, _lesson in found for one in own.polygons[0]),
    }


def tumour(folders):
    taught = teach(lessons.masked("tumour-tiles"), lessons.TUMOUR, folders, lessons.silently)
    return summary([one for one in taught.curve[-1][1] if one is not None])


def summary(dice):
    return {
        "n": len(dice),
        "dice": np.mean(dice),
        "ci95": bootstrap([dice], np.mean, rng=0).confidence_interval,
    }


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--quick", action="store_true", help="only the times")
    quick = parser.parse_args().quick
    with TemporaryDirectory() as folder:
        folders = Folders(Path(folder, "cache"))
        figures = speed(Path(folder), folders)
        if not quick:
            figures |= {"border": border(folders), "tumour": tumour(folders)}
            figures["wounds"] = {count: wounds(folders, count) for count in (2, 10, DESIGNED_ON)}
    print(json.dumps(json.loads(json.dumps(figures), parse_float=lambda text: round(float(text), 3))))


if __name__ == "__main__":
    main()
