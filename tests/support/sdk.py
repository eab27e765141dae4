"""boto3 clients, and an environment in which no SDK finds its way to AWS."""

import functools
import itertools
import os
import socket
from contextlib import contextmanager
from unittest import mock

import boto3
from botocore.config import Config

from support.waiting import PATIENCE_SECONDS


@contextmanager
def cut_off_from_aws():
    """Hides the user's AWS settings from this process and its children.

    A client that is given no endpoint gets a port that we hold and never listen on.
    """
    with socket.socket() as dead_end:
        dead_end.bind(("127.0.0.1", 0))
        environment = {
            **{name: value for name, value in os.environ.items() if not name.startswith("AWS_")},
            "AWS_ACCESS_KEY_ID": "local",
            "AWS_SECRET_ACCESS_KEY": "local",
            "AWS_REGION": "us-east-1",
            "AWS_DEFAULT_REGION": "us-east-1",
            "AWS_ENDPOINT_URL": f"http://127.0.0.1:{dead_end.getsockname()[1]}",
            "AWS_EC2_METADATA_DISABLED": "true",
            "AWS_CONFIG_FILE": os.devnull,
            "AWS_SHARED_CREDENTIALS_FILE": os.devnull,
            "BOTO_CONFIG": os.devnull,
            "no_proxy": "127.0.0.1,localhost",
            "NO_PROXY": "127.0.0.1,localhost",
        }
        with mock.patch.dict(os.environ, environment, clear=True):
            yield


@functools.cache
def _session():
    return boto3.Session()


def boto3_client(*endpoints, service="dynamodb", config=None, **options):
    """A client that sends to the endpoints in turn. `options` are those of boto3.client.

    It neither validates nor retries, so a test sees the server's own first answer.
    """
    plain = Config(
        parameter_validation=False,
        retries={"total_max_attempts": 1},
        read_timeout=PATIENCE_SECONDS,
    )
    client = _session().client(
        service, endpoint_url=endpoints[0], config=plain.merge(config or Config()), **options
    )
    turns = itertools.cycle(endpoints)

    def route(request, **_):
        request.url = request.url.replace(endpoints[0], next(turns), 1)

    client.meta.events.register("before-sign", route)
    return client
