"""Fixtures for the tests that drive the featcol binary. support.py describes them."""

import pytest

pytest.register_assert_rewrite("support")


@pytest.fixture
def featcol(tmp_path):
    """The program, with the test's own empty folder as its working directory."""
    from support import Featcol

    return Featcol(tmp_path)


def pytest_make_parametrize_id(val, argname):
    """Name a case without its bytes, which in an archive hold the time of its making.

    Each worker of pytest-xdist makes the cases anew, and the run stops unless their names agree.
    """
    return argname if isinstance(val, bytes) else None
