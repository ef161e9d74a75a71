"""Made-up cases of one real field, one real photograph and an age, through the command line.

`python -m tests.simulations.real_combination` prints the table of docs/combining.md. It takes some minutes.
"""

import csv
import json
import os
import shutil
import subprocess
import sys
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np

from tests.processes import ROOT

DATA = ROOT.parent / "shared" / "data"
SETS = {
    "histology": ("carcinoma-224", "normal", "oscc"),
    "photograph": ("photographs", "benign", "malignant"),
}
EACH = 100


def oralsite(*arguments):
    command = [sys.executable, str(ROOT / "manage.py"), *map(str, arguments), "--json"]
    return json.loads(subprocess.run(command, check=True, stdout=subprocess.PIPE).stdout)


def files_of(folder, diagnosis, rng):
    """One from each group, so that no two cases share a source."""
    with (DATA / folder / "labels.csv").open() as sheet:
        groups = {row["group"]: row for row in csv.DictReader(sheet)}
    return rng.permutation([row["file"] for row in groups.values() if row["diagnosis"] == diagnosis])[:EACH]


def build(project, folder, *, shuffled):
    rng, truth = np.random.default_rng(0), np.repeat([0, 1], EACH)
    ages, noise = rng.normal(54 + 9 * truth, 10).round(), rng.normal(20, 5, len(truth)).round(1)
    labels = np.random.default_rng(1).permutation(truth) if shuffled else truth
    oralsite("create-project", project, "--scale", "benign,malignant", "--positive", "malignant")
    for kind, (name, *diagnoses) in SETS.items():
        files = [one for diagnosis in diagnoses for one in files_of(name, diagnosis, rng)]
        images = folder / project / kind
        images.mkdir(parents=True)
        copies = [
            shutil.copy(DATA / name / one, images / f"{kind}-{at}{Path(one).suffix}")
            for at, one in enumerate(files)
        ]
        rows = [
            (file.name, f"P{at}", f"C{at}", ("benign", "malignant")[labels[at]], int(ages[at]), noise[at])
            for at, file in enumerate(copies)
        ]
        with (folder / "cases.csv").open("w") as sheet:
            csv.writer(sheet).writerows([("file", "patient", "case", "diagnosis", "age", "noise"), *rows])
        oralsite("import-images", project, images, "--sheet", sheet.name, "--kind", kind)
    return [oralsite("train", project, "--kind", kind) for kind in SETS]


def shown(found):
    auc = found["case"]["auc"]
    return "{:.3f} ({:.2f} to {:.2f})".format(auc["value"], *auc["ci95"])


def column(project, folder, *, shuffled):
    trained = build(project, folder, shuffled=shuffled)
    models = ["--experiments", ",".join(str(one["experiment"]) for one in trained)]
    whole = oralsite("combine", project, *models, "--fields", "age")
    found = {f"The {kind} model, on its own page": one for kind, one in zip(SETS, trained, strict=True)}
    found |= {
        f"{name} alone": one
        for name, one in zip(("Histology", "Photograph", "Age"), whole["parts"], strict=True)
    }
    found |= {"Both models": oralsite("combine", project, *models), "Both models and age": whole}
    return found | {"A meaningless field alone": oralsite("combine", project, "--fields", "noise")}


if __name__ == "__main__":
    with TemporaryDirectory() as scratch:
        os.environ["ORALSITE_DATA"] = f"{scratch}/data"
        true, shuffled = (
            column(name, Path(scratch), shuffled=name == "Shuffled") for name in ("True", "Shuffled")
        )
    print("| AUC | True labels | Shuffled labels |\n|---|---|---|")
    for title, found in true.items():
        print(f"| {title} | {shown(found)} | {shown(shuffled[title])} |")
