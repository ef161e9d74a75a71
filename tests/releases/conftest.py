import pytest

from tests.releases.installation import WHOLE_FORMS, Opened, empty_installation
from tests.releases.stored import RELEASES


@pytest.fixture(scope="module", params=RELEASES, ids=str)
def release(request):
    return request.param


@pytest.fixture(scope="module", params=[*WHOLE_FORMS, "archive"])
def opened(request, release, tmp_path_factory, django_db_setup, django_db_blocker):
    """It stands in for the test database until the module ends. Each test's writes are rolled back."""
    folder = tmp_path_factory.mktemp("installation")
    with django_db_blocker.unblock(), empty_installation(folder):
        yield Opened(release, request.param, folder)
