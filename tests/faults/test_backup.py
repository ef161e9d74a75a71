from concurrent.futures import ThreadPoolExecutor

from tests.faults.work import save

# With fewer pictures and smaller inputs. .ci/check-wheel builds it at its full size.
SMALL_DEMO = """
from dataclasses import replace
from annotations import demo
from classifier.plans.backbones import BACKBONES
from oralsite.demo import load_demo
from tests.factories import run_jobs
demo.SECTIONS, demo.PHOTOGRAPHS = 18, 6  # enough events for its model of risk
BACKBONES["resnet18"] = replace(BACKBONES["resnet18"], input_size=64)
load_demo()
run_jobs()
from annotations.models import Image
from tests.classifier.stored_features import store_features
from classifier.services.features.exporting import Part, start_export
stored = store_features(Image.objects.filter(kind="histology").first(), side=128)
lead = stored.image.project.memberships.order_by("pk").first().user
start_export(feature_set=stored.feature_set, layout=Part.CLAM, site=None, actor=lead)
run_jobs()
"""
DIGEST = """
import hashlib
from annotations.models import Image, Region
from annotations.storage import picture_of
from classifier.models import Experiment, Prediction
from django.conf import settings
from oralsite.projects.models import AuditEntry
from raters.models import Study
from raters.services.closing.ratings import study_ratings
study = Study.objects.closed().get()
table = study_ratings(study, list(study.project.predictors.all())).table
result = {
    "ratings": [table.units, sorted(map(str, table.rows))],
    "regions": list(Region.objects.order_by("pk").values()),
    "predictions": [
        (p.fit_id, p.sample_id, p.score, bytes(p.evidence or b"").hex())
        for p in Prediction.objects.order_by("pk")
    ],
    "pixels": hashlib.sha256(picture_of(Image.objects.last()).thumbnail(99)).hexdigest(),
    "trail": list(AuditEntry.objects.order_by("pk").values()),
    "key": settings.SECRET_KEY,
}
"""


def test_the_demo_comes_back_whole_in_postgres(install, on_sqlite, postgres, tmp_path):
    demo, restored = on_sqlite.migrated(install()), install(postgres.new_database())
    file = tmp_path / "demo.zip"
    demo.python(SMALL_DEMO)
    assert demo.rows("SELECT DISTINCT status, error FROM jobs_job") == [("done", "")]
    demo.run("backup", file)
    restored.run("restore", file)
    before, after = demo.python(DIGEST), restored.python(DIGEST)
    assert after == before
    # Features stay behind, and nothing claims that they are there.
    derived = "files_storedfile WHERE name LIKE '%/derived/%'"
    for rows in ("classifier_slidefeatures", "annotations_export WHERE size > 0", derived):
        assert [bool(site.rows(f"SELECT 1 FROM {rows}")) for site in (demo, restored)] == [True, False]
    assert min(len(before["regions"]), len(before["predictions"]), len(before["ratings"][1])) > 50
    assert restored.run("verify", "--json") == demo.run("verify", "--json")
    restored.run("create-project", "Later", "--scale", "a,b", "--positive", "b")
    assert "holds data" in restored.run("restore", file, code=1)


def test_a_backup_taken_while_people_save_is_consistent(site, install, on_sqlite, tmp_path):
    site.serve()
    early, _ = save(site)
    with ThreadPoolExecutor() as pool:
        backing_up = pool.submit(site.run, "backup", tmp_path / "site.zip")
        while not backing_up.done():
            assert save(site)[1].ok
        backing_up.result()
    copy = on_sqlite.migrated(install())
    copy.run("restore", tmp_path / "site.zip")
    regions = copy.rows("SELECT id FROM annotations_region ORDER BY 1")
    assert (early.replace("-", ""),) in regions
    assert copy.rows("SELECT region_id FROM annotations_regionrevision ORDER BY 1") == regions


def test_damage_is_found_in_files_and_in_backups(embedded, install, on_sqlite, tmp_path):
    site, empty, file = embedded, on_sqlite.migrated(install()), tmp_path / "site.zip"
    site.run("backup", file)
    whole = file.read_bytes()
    changed, lost = (
        next(site.folder.glob(f"files/projects/1/{kind}/*")) for kind in ("originals", "pyramids")
    )
    file.write_bytes(whole.replace(changed.read_bytes(), changed.read_bytes()[::-1]))
    assert "not a whole backup" in empty.run("restore", file, code=1)
    file.write_bytes(whole)
    empty.run("restore", file)

    changed.write_bytes(changed.read_bytes()[::-1])
    lost.unlink()
    found = {
        one["problem"]: site.folder / "files" / one["file"]
        for one in site.run("verify", "--json", code=1)["faults"]
    }
    assert found == {"changed": changed, "missing": lost}
    assert len(site.run("backup", file, "--json", code=1)["damaged"]) == 2
    assert "is empty" in on_sqlite.migrated(install()).run("backup", file, code=1)
    assert (file.read_bytes() == whole, (tmp_path / "site-incomplete.zip").exists()) == (True, True)


def test_an_upgrade_keeps_a_copy_and_an_older_backup_still_restores(embedded, install, tmp_path):
    site, later, file = embedded, install(), tmp_path / "old.zip"
    site.run("backup", file)
    # A later version, with one more migration.
    package = tmp_path / "later_migrations"
    package.mkdir()
    (package / "__init__.py").write_text("import oralsite.files.migrations as own\n__path__ += own.__path__")
    (package / "9999_later.py").write_text(
        "from django.db import migrations\n"
        "class Migration(migrations.Migration):\n"
        "    dependencies = [('files', '0001_initial'), ('projects', '0001_initial')]\n"
        "    operations = [migrations.RunSQL(\"UPDATE projects_project SET name = 'Upgraded'\", '')]"
    )
    (tmp_path / "later.py").write_text(
        "from tests.settings import *\nMIGRATION_MODULES = {'files': 'later_migrations'}"
    )
    older = dict(site.environment)
    for one in (site, later):
        one.environment |= {"DJANGO_SETTINGS_MODULE": "later", "PYTHONPATH": str(tmp_path)}
    site.run("verify")
    later.run("restore", file)
    assert (
        site.rows("SELECT name FROM projects_project")
        == later.rows("SELECT name FROM projects_project")
        == [("Upgraded",)]
    )
    [copy] = site.folder.glob("before-upgrades/*.sqlite3")
    assert b"Upgraded" not in copy.read_bytes()
    assert b"Tongue" in copy.read_bytes()
    site.environment = older
    assert "later version" in site.run("verify", code=1)
