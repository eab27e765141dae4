"""What the behaviour tests share. The fixtures are in tests/conftest.py."""

from support.errors import ApiError, expect_error
from support.programs import run_program
from support.sdk import boto3_client
from support.server import BINARY, ROOT, SANITIZED, Server, run_stator
from support.tables import Tables, table_definition
from support.waiting import wait_until
from support.wire import API_2011, API_2012, STREAMS_API, Reply, Wire
from support.workers import workers

__all__ = [
    "API_2011",
    "API_2012",
    "BINARY",
    "ROOT",
    "SANITIZED",
    "STREAMS_API",
    "ApiError",
    "Reply",
    "Server",
    "Tables",
    "Wire",
    "boto3_client",
    "expect_error",
    "run_program",
    "run_stator",
    "table_definition",
    "wait_until",
    "workers",
]
