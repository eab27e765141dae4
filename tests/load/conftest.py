"""Each test gets a folder of its own."""

import pytest
from folder import Folder


@pytest.fixture
def folder(tmp_path):
    return Folder(tmp_path)
