"""False links and missed copies among real pictures: `python -m tests.benchmarks.copies [--quick]`."""

import argparse
import csv
import json
import time
from itertools import cycle, repeat
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
from PIL import Image as Pillow
from PIL import ImageOps

from annotations.imaging.copies import Overview, agreement
from annotations.imaging.copy_search import CopySearch
from annotations.imaging.fingerprint import fingerprint
from annotations.imaging.picture import Pyramid
from tests.annotations.imaging.pictures import as_picture, on_glass, on_real_glass, saved_again
from tests.shared_data import DATA

CHANGES = [(1, 75), (0.5, 50), (0.3, 75)]  # scale and JPEG quality


def one_of_each_group(name, most):
    """Pictures of one group may share their source."""
    with (DATA / name / "labels.csv").open() as sheet:
        files = {row["group"]: row["file"] for row in csv.DictReader(sheet)}
    for file in list(files.values())[:most]:
        picture = ImageOps.exif_transpose(Pillow.open(DATA / name / file)).convert("RGB")
        picture.thumbnail((1200, 1200))
        yield np.asarray(picture)


def measure(pictures, folder):
    """Each picture, and after them a changed copy of each."""
    prints, copies = [], []
    for number, (pixels, change) in enumerate(zip(pictures, cycle(CHANGES))):
        copy = saved_again(pixels, 1 + number % 8, *change)
        prints.append(fingerprint(as_picture(pixels, folder / f"0-{number}.tif")))
        copies.append(fingerprint(as_picture(copy, folder / f"1-{number}.tif")))
    count = len(prints)

    def picture_at(place):
        return Pyramid(folder / f"{place // count}-{place % count}.tif")

    start = time.process_time()
    pairs = list(CopySearch(picture_at).matches(prints + copies, 0))
    seconds = time.process_time() - start
    links = [one for one in pairs if one.is_copy]
    right = [one for one in links if one.later == one.earlier + count]
    agreements = [
        agreement(Overview(picture_at(one.earlier)), Overview(picture_at(one.later))) for one in right
    ]
    return {
        "pictures": count,
        "false_pairs": sum(one.later != one.earlier + count for one in pairs),
        "false_links": len(links) - len(right),
        "missed_copies": count - len(right),
        "least_agreement": round(min(agreements), 2),
        "ms_per_picture": round(500 * seconds / count, 1),
    }


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--quick", action="store_true", help="30 pictures of each set")
    most = 30 if parser.parse_args().quick else 1000
    sets = {name: one_of_each_group(name, most) for name in ("epithelium", "carcinoma-224", "photographs")}
    fields = list(one_of_each_group("carcinoma-224", min(most, 90)))
    for side in (300, 100, 40):
        sets[f"{side} px on glass"] = map(on_glass, fields, repeat(side))
        sets[f"{side} px on noisy glass"] = map(on_real_glass, fields, repeat(side), range(len(fields)))
    sets["800 px on noisy glass"] = map(on_real_glass, fields, repeat(800), range(len(fields)))
    sets["3 pieces of 60 px"] = map(on_real_glass, fields, repeat(60), range(len(fields)), repeat(3))
    results = {}
    for name, pictures in sets.items():
        with TemporaryDirectory() as folder:
            results[name] = measure(pictures, Path(folder))
        print(name, results[name], flush=True)
    print(json.dumps(results))


if __name__ == "__main__":
    main()
