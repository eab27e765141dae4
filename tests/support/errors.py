"""Error replies, in one form whichever client met them."""

from contextlib import contextmanager
from types import SimpleNamespace

import pytest
from botocore.exceptions import ClientError


class ApiError(Exception):
    """An error reply. `type` is the name after the '#' in __type."""

    def __init__(self, status, body):
        self.status = status
        self.body = body
        self.type = body.get("__type", "").rpartition("#")[2]
        self.message = body.get("message", body.get("Message", ""))
        super().__init__(f"HTTP {status} {self.type}: {self.message}")


def _from_boto3(error):
    details = error.response["Error"]
    body = {**error.response, "__type": details["Code"], "message": details.get("Message", "")}
    return ApiError(error.response["ResponseMetadata"]["HTTPStatusCode"], body)


@contextmanager
def expect_error(error_type, message="", *, status=400):
    """Requires the block to fail with `error_type` and a message that contains `message`.

    Works for Wire and boto3 calls. After the block, the target of `as` has the reply's
    `message` and `body`.
    """
    __tracebackhide__ = True
    caught = SimpleNamespace()
    with pytest.raises((ApiError, ClientError)) as raised:
        yield caught
    error = raised.value if isinstance(raised.value, ApiError) else _from_boto3(raised.value)
    if (error.status, error.type) != (status, error_type) or message not in error.message:
        pytest.fail(f"wanted HTTP {status} {error_type}: {message}\n   got {error}")
    caught.message, caught.body = error.message, error.body
