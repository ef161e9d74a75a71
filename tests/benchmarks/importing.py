"""Time and peak memory of `oralsite import-images`: `python -m tests.benchmarks.importing [--quick]`."""

import argparse
import csv
import json
import os
import sqlite3
import subprocess
import sys
import time
from concurrent.futures import ProcessPoolExecutor
from contextlib import closing, contextmanager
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


@contextmanager
def new_project():
    """The environment of an installation that has the empty project P."""
    with TemporaryDirectory() as data:
        env = os.environ | {"ORALSITE_DATA": data, "DATABASE_URL": "", "REDIS_URL": ""}
        create = [*MANAGE, "create-project", "P", "--scale", "normal,oscc", "--positive", "oscc"]
        subprocess.run(create, env=env, check=True, capture_output=True)
        yield env


def timed(command, env):
    start = time.perf_counter()
    with subprocess.Popen([*command, "--json"], env=env, stdout=subprocess.PIPE) as child:
        report = json.load(child.stdout)
        usage = os.wait4(child.pid, 0)[2]
    return report, {
        "seconds": round(time.perf_counter() - start, 1),
        "cpu_seconds": round(usage.ru_utime + usage.ru_stime, 1),
        "peak_mb": round(usage.ru_maxrss * 1024 / 1e6),
    }


def measure(folder, images, *options):
    with new_project() as env:
        report, cost = timed([*MANAGE, "import-images", "P", folder, "--kind", "histology", *options], env)
    assert (report["images"], report["refused"]) == (images, []), report
    return cost


def write_sheet(path, rows, shift=0):
    """A patient and a case in each row. `shift` changes every age and diagnosis."""
    lines = (
        f"P{n},B{n},{('North', 'South')[n % 2]},{('normal', 'oscc')[(n + shift) % 2]},{20 + n % 60 + shift},"
        f"{('female', 'male')[n % 2]},never,tongue,{n % 40 + 1},note {n}\n"
        for n in range(rows)
    )
    path.write_text("patient,case,site,diagnosis,age,sex,tobacco,oral_site,size_mm,note\n" + "".join(lines))


def row_by_row(path):
    """The baseline: Django's own way to write each row, without a check, a preview or a history."""
    import django

    os.environ["DJANGO_SETTINGS_MODULE"] = "oralsite.settings"
    django.setup()
    from django.db import transaction

    from oralsite.projects.models import Project

    project = Project.objects.get()
    sites = {name: project.sites.create(name=name) for name in ("North", "South")}
    with Path(path).open(newline="") as sheet, transaction.atomic():
        for row in csv.DictReader(sheet):
            facts = {name: row[name] for name in ("age", "sex", "tobacco")}
            patient, _ = project.patients.update_or_create(
                defaults=facts, site=sites[row["site"]], pseudonym=row["patient"]
            )
            facts = {name: row[name] for name in ("oral_site", "size_mm")}
            facts |= {"reference": row["diagnosis"], "reference_version": 1, "extra": {"note": row["note"]}}
            case, _ = project.cases.update_or_create(defaults=facts, patient=patient, code=row["case"])
            case.reference_revisions.create(version=1, reference=case.reference)
    print("{}")


def stored(env):
    with closing(sqlite3.connect(next(Path(env["ORALSITE_DATA"]).glob("*.sqlite3")))) as database:
        return database.execute(
            "SELECT pseudonym, age, sex, tobacco, code, reference, oral_site, size_mm, extra "
            "FROM annotations_case JOIN annotations_patient AS p ON patient_id = p.id ORDER BY code"
        ).fetchall()


def measure_sheet(rows):
    with TemporaryDirectory() as folder, new_project() as env, new_project() as other:
        write_sheet(sheet := Path(folder, "sheet.csv"), rows)
        script = f"from tests.benchmarks.importing import row_by_row; row_by_row({str(sheet)!r})"
        results = {"rows": rows, "row_by_row": timed([sys.executable, "-c", script], other)[1]}
        command = [*MANAGE, "import-images", "P", "--sheet", sheet]
        results["new"] = timed(command, env)[1]
        assert stored(env) == stored(other)
        report, results["unchanged"] = timed(command, env)
        assert (report["cases"], report["changes"]) == (rows, [])
        write_sheet(sheet, rows, shift=1)
        report, results["all_changed"] = timed(command, env)
        assert len(report["changes"]) == 2 * rows
    return results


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
    sheet = measure_sheet(20_000)
    ratio = round(sheet["row_by_row"]["seconds"] / sheet["new"]["seconds"], 1)
    print(json.dumps(results | {"sheet": sheet, "ratio": ratio}))


if __name__ == "__main__":
    main()
