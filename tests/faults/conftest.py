import pytest

from tests.faults.servers import Redis, running_postgres
from tests.installation import Installation
from tests.templates import Templates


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


@pytest.fixture
def on_postgres(run_folder, postgres):
    return Templates(run_folder / "on-postgres", postgres)


@pytest.fixture
def embedded(install, on_sqlite):
    return on_sqlite.furnished(install())


@pytest.fixture
def site(install, on_postgres, postgres, redis):
    return on_postgres.furnished(install(postgres.new_database(), redis.url))
