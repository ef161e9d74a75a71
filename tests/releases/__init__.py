"""What each release stored still opens, whole. Only commands, routes and pages are used: they last."""

import pytest

pytest.register_assert_rewrite("tests.releases.comparing", "tests.releases.outcomes")
