import pytest

from tests.faults.installation import Installation
from tests.faults.servers import Redis, running_postgres
from tests.faults.templates import Templates


@pytest.fixture(scope="package")
def postgres():
    with running_postgres() as server:
        yield server


@pytest.fixture
def redis():
    server = Redis()
    server.start()
    yield server
    server.crash()


@pytest.fixture
def install(tmp_path):
    made = []

    def new(*arguments, **variables):
        made.append(Installation(tmp_path / f"site{len(made)}", *arguments, **variables))
        return made[-1]

    yield new
    for one in made:
        one.stop()


@pytest.fixture(scope="package")
def run_folder(tmp_path_factory, worker_id):
    own = tmp_path_factory.getbasetemp()
    return own if worker_id == "master" else own.parent


@pytest.fixture
def on_sqlite(run_folder):
    return Templates(run_folder / "on-sqlite")


@pytest.fixture
def on_postgres(run_folder, postgres):
    return Templates(run_folder / "on-postgres", postgres)


@pytest.fixture
def embedded(install, on_sqlite):
    return on_sqlite.furnished(install())


@pytest.fixture
def site(install, on_postgres, postgres, redis):
    return on_postgres.furnished(install(postgres.new_database(), redis.url))
