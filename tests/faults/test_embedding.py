from contextlib import closing

import psycopg2

from tests.processes import eventually

# Two slides of one row of tiles. The first reaches into a second block.
QUEUE = """
import numpy as np
from classifier.plans.recipes import Plan
from classifier.plans.tiling import Tiling
from classifier.services.features import embedding_jobs
from oralsite.jobs.services import Delegated, await_parts, claim
from tests.factories import add_image, noise
embedding_jobs._tiles_of_a_part = lambda estimate: 1
slides = [
    (add_image(project, pixels=noise(34 * 32, 32)), Tiling(32, np.isin(np.arange(34), columns)[None]))
    for columns in ([0, 1, 33], [5])
]
job = claim(enqueue("rehearsal", project=project, actor=None, ending="succeed").pk)
plan = Plan().with_options(recipe="slide", backbone="resnet18", size=32)
try:
    embedding_jobs.queue_embedding(job, plan, slides)
except Delegated:
    await_parts(job)
result = slides[0][0].pk
"""
TILES = "SELECT tiles FROM classifier_slidefeatures ORDER BY image_id"


def test_workers_share_slides_and_one_goes_on_where_another_was_killed(site):
    folder = f"projects/1/derived/features/{site.python(QUEUE)}/1/"
    with closing(psycopg2.connect(site.database)) as blocker:
        # Until this is rolled back, a worker waits between writing the second block and recording it.
        blocker.cursor().execute(
            "INSERT INTO files_storedfile (name, sha256, size) VALUES (%s, '', 0)", [f"{folder}0-1.v1.npz"]
        )
        victim = site.spawn("worker", "--queue", "training")
        eventually(lambda: list(site.folder.rglob("0-1.v1.npz")), seconds=120)
        site.spawn("worker", "--queue", "training")
        eventually(lambda: site.rows(TILES) == [(2,), (1,)], seconds=120)
        [first] = site.folder.rglob(f"{folder}0-0.v1.npz")
        written = first.stat().st_mtime_ns
        site.kill(victim)
    assert site.settled() == {"done"}
    assert site.rows(TILES) == [(3,), (1,)]
    assert site.rows("SELECT attempt FROM jobs_job WHERE kind = 'embed' ORDER BY id") == [(2,), (1,)]
    assert first.stat().st_mtime_ns == written
    assert sorted(one.name for one in first.parent.iterdir()) == ["0-0.v1.npz", "0-1.v1.npz"]
