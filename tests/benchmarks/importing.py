"""Time and peak memory of `oralsite import-images`: `python -m tests.benchmarks.importing [--quick]`."""

import argparse
import json
import os
import subprocess
import sys
import time
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path
from tempfile import TemporaryDirectory

from tests.shared_data import DATA

MANAGE = [sys.executable, str(Path(__file__).resolve().parents[2] / "manage.py")]


def write_slide(path, side):
    """Real tissue, repeated: as an Aperio slide with its levels, or as a plain TIFF in strips."""
    import pyvips

    tissue = pyvips.Image.new_from_file(str(DATA / "formats/images/slides/CMU-1-Small-Region.svs"))
    tissue = tissue.crop(700, 800, 900, 2000).copy_memory()
    image = (
        tissue.replicate(side // tissue.width + 1, side // tissue.height + 1).crop(0, 0, side, side).copy()
    )
    if path.suffix == ".svs":
        image.set_type(pyvips.GValue.gstr_type, "image-description", "Aperio Image Library|MPP = 0.499")
        layout = {"tile": True, "tile_width": 256, "tile_height": 256, "pyramid": True}
    else:
        image.remove("image-description")
        layout = {}
    image.tiffsave(str(path), compression="jpeg", Q=80, bigtiff=True, **layout)


def measure(folder, images, *options):
    with TemporaryDirectory() as data:
        env = os.environ | {"ORALSITE_DATA": data, "DATABASE_URL": "", "REDIS_URL": ""}
        create = [*MANAGE, "create-project", "P", "--scale", "normal,oscc", "--positive", "oscc"]
        subprocess.run(create, env=env, check=True, capture_output=True)
        command = [*MANAGE, "import-images", "P", folder, "--kind", "histology", "--json", *options]
        start = time.perf_counter()
        with subprocess.Popen(command, env=env, stdout=subprocess.PIPE) as child:
            report = json.load(child.stdout)
            usage = os.wait4(child.pid, 0)[2]
        seconds = time.perf_counter() - start
    assert (report["images"], report["refused"]) == (images, []), report
    return {
        "seconds": round(seconds, 1),
        "cpu_seconds": round(usage.ru_utime + usage.ru_stime, 1),
        "peak_mb": round(usage.ru_maxrss * 1024 / 1e6),
    }


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--quick", action="store_true", help="a slide of 10,000 px square, not 40,000")
    side = 10_000 if parser.parse_args().quick else 40_000
    fields = DATA / "carcinoma-224"
    results = {
        "carcinoma_224": measure(fields, 540, "--sheet", fields / "labels.csv", "--column", "patient=group"),
        "slide_side": side,
    }
    for name, file in {"plain_tiff": "large.tif", "slide": "large.svs"}.items():
        print(json.dumps(results), file=sys.stderr)
        # Written elsewhere, since a child's peak memory starts from its parent's.
        with TemporaryDirectory() as folder, ProcessPoolExecutor(1) as writer:
            writer.submit(write_slide, Path(folder, file), side).result()
            results[name] = measure(folder, 1)
    print(json.dumps(results))


if __name__ == "__main__":
    main()
