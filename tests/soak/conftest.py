"""Each test here has a short form, for `make test`, and with STATOR_SOAK set a long one."""

import os

import pytest


@pytest.fixture
def scale():
    """scale(short, long) gives the one that applies."""
    return lambda short, long: long if os.environ.get("STATOR_SOAK") else short
