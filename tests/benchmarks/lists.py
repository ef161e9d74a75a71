"""Whole responses of the list pages with 100 and with 100,000 images, cases and patients.

    python -m tests.benchmarks.lists [--quick]

It uses a scratch database: SQLite, or PostgreSQL under `.ci/with-services`.
"""

import argparse
import json
import os
import statistics
import sys
import time

import django

BY_ALL = ("", "page=LAST", "page=MIDDLE", "q=7919", "q=791", "q=79", "q=0&page=LAST")
FILTERED = "site=SITE&sex=female&age_min=50"
PAGES = {
    "images": (*BY_ALL, f"{FILTERED}&reference=severe", f"{FILTERED}&page=LAST", "sort=file&page=LAST"),
    "cases": (*BY_ALL, f"{FILTERED}&reference=severe", f"{FILTERED}&page=LAST", "sort=patient&page=LAST"),
    "patients": (*BY_ALL, FILTERED, f"{FILTERED}&page=LAST", "sort=age&page=LAST"),
    "api-images": ("", "page=last"),
    "api-cases": ("", "page=last"),
    "api-patients": ("", "page=last"),
    "project": ("",),
    "cohort": ("",),
}


def measure(client, project, site, size, repeats):
    from django.db import connection
    from django.test.utils import CaptureQueriesContext
    from django.urls import reverse

    from frontend.pages.records.lists import PAGE_SIZE

    found = {}
    for name, queries in PAGES.items():
        for query in queries:
            filled = query.replace("LAST", str(size)).replace("MIDDLE", str(size // PAGE_SIZE // 2))
            url = f"{reverse(name, args=[project.pk])}?{filled.replace('SITE', str(site.pk))}"
            client.get(url)  # a first visit also notes the references seen, and the session's time
            with CaptureQueriesContext(connection) as made:
                assert client.get(url).status_code == 200, url
            count, times, busy = len(made), [], time.process_time()
            for _ in range(repeats):
                start = time.perf_counter()
                client.get(url)
                times.append((time.perf_counter() - start) * 1000)
            found[f"{name}?{query}"] = {
                "queries": count,
                "ms": round(statistics.median(times)),
                "cpu_ms": round((time.process_time() - busy) * 1000 / repeats),
            }
    return found


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--quick", action="store_true", help="3 timings of each page, not 9")
    repeats = 3 if parser.parse_args().quick else 9
    os.environ["DJANGO_SETTINGS_MODULE"] = "tests.settings"
    django.setup()
    from django.db import connection
    from django.test import Client

    from oralsite.projects.scales import Scale
    from oralsite.projects.services.projects import create_project, site_named
    from tests.factories import add_user
    from tests.many_records import add_records

    connection.creation.create_test_db(verbosity=0, autoclobber=True)
    lead = add_user("lead")
    project = create_project(name="Lists", scale=Scale(("healthy", "severe"), ("severe",)), lead=lead)
    sites = [site_named(project, name) for name in ("North", "South", "East")]
    client = Client(SERVER_NAME="localhost")
    client.force_login(lead)
    add_records(project, sites, range(100))
    small = measure(client, project, sites[0], 100, repeats)
    add_records(project, sites, range(100, 100_000))
    if connection.vendor == "postgresql":
        # What autovacuum does within a minute of an import.
        connection.cursor().execute("VACUUM ANALYZE")
    large = measure(client, project, sites[0], 100_000, repeats)

    for page, now in large.items():
        was = small[page]
        line = f"{page:62} {was['queries']:3} → {now['queries']:3} queries {was['ms']:4} → {now['ms']:4} ms"
        print(line, file=sys.stderr)
    lists = [page for page in large if not page.startswith(("project", "cohort"))]
    summary = {
        "database": connection.vendor,
        "same_queries": all(small[page]["queries"] == large[page]["queries"] for page in large),
        "slowest_list_ms": max(large[page]["ms"] for page in lists),
    }
    print(json.dumps({**summary, "pages": large}))


if __name__ == "__main__":
    main()
