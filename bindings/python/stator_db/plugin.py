"""The pytest fixtures. Under xdist each worker has a server of its own."""

from collections.abc import Iterator

import pytest

from stator_db.server import Server
from stator_db.workspace import Workspace, offline_session


@pytest.fixture(scope="session")
def stator_server() -> Iterator[Server]:
    """The server behind `stator`. Override it to pass flags."""
    with Server() as server:
        yield server


@pytest.fixture
def stator(stator_server: Server, monkeypatch: pytest.MonkeyPatch) -> Iterator[Workspace]:
    """An empty DynamoDB. AWS clients that the test makes for itself come here too."""
    workspace = stator_server.workspace()
    for name, value in workspace.environment.items():
        if value is None:
            monkeypatch.delenv(name, raising=False)
        else:
            monkeypatch.setenv(name, value)
    # An earlier default session may already hold the user's real keys.
    monkeypatch.setattr("boto3.DEFAULT_SESSION", offline_session())
    yield workspace
    workspace.delete()
