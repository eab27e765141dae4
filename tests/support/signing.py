"""Requests signed by botocore, so that our reading of the standard is not its own judge."""

import json
from datetime import UTC, datetime, timedelta
from unittest import mock

from botocore.auth import SigV4Auth
from botocore.awsrequest import AWSRequest
from botocore.credentials import Credentials

from support.wire import API_2012

SECRET = "correct/horse+battery"


def profile(key, **settings):
    """One key's section of a credentials file."""
    settings = {"aws_access_key_id": key, "aws_secret_access_key": SECRET, **settings}
    return f"[{key}]\n" + "".join(f"{name} = {value}\n" for name, value in settings.items())


class Signer:
    """Sends as one access key."""

    def __init__(self, server, key, secret=SECRET, service="dynamodb"):
        self.wire = server.wire()
        self._endpoint = server.endpoint
        self._auth = SigV4Auth(Credentials(key, secret), service, "us-east-1")

    def sign(self, operation, body, path="/", minutes_ago=0, headers=None):
        headers = {
            "Content-Type": "application/x-amz-json-1.0",
            "X-Amz-Target": operation if "." in operation else f"{API_2012}.{operation}",
            **(headers or {}),
        }
        request = AWSRequest("POST", self._endpoint + path, headers, body)
        moment = datetime.now(UTC) - timedelta(minutes=minutes_ago)
        with mock.patch("botocore.auth.get_current_datetime", return_value=moment):
            self._auth.add_auth(request)
        return dict(request.headers)

    def send(self, operation, body=None, path="/", **options):
        raw = body if isinstance(body, bytes) else json.dumps(body or {}).encode()
        return self.wire.request("POST", path, raw, self.sign(operation, raw, path, **options))

    def call(self, operation, body=None, /, **members):
        return self.send(operation, {**(body or {}), **members}).result()
