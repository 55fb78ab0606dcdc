"""Debian's scikit-learn and pandas are years older than most users', and a page uses PyTorch."""

from test_pages import *  # noqa: F403
from test_sklearn import *  # noqa: F403
