import pytest


@pytest.fixture
def door(request, lead, as_user, tmp_path):
    return request.param(as_user(lead), lead, tmp_path)
