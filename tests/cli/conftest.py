"""Fixtures for the tests that drive the featcol binary. support.py describes them."""

import pytest

pytest.register_assert_rewrite("support")


@pytest.fixture
def featcol(tmp_path):
    """The program, with the test's own empty folder as its working directory."""
    from support import Featcol

    return Featcol(tmp_path)
