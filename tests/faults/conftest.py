import pytest

from tests.faults.installation import Installation
from tests.faults.servers import Redis, running_postgres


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
def site(install, postgres, redis):
    return install(postgres.new_database(), redis.url).furnish()
