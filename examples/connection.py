"""Connects boto3 to stator: only the endpoint differs from AWS."""

from __future__ import annotations

import sys
from typing import TYPE_CHECKING

import boto3

if TYPE_CHECKING:
    from mypy_boto3_dynamodb import DynamoDBServiceResource


def connect() -> DynamoDBServiceResource:
    """Any region and keys will do, unless the server was started with --credentials."""
    return boto3.resource(
        "dynamodb",
        endpoint_url=sys.argv[1] if len(sys.argv) > 1 else "http://127.0.0.1:8000",
        region_name="us-east-1",
        aws_access_key_id="local",
        aws_secret_access_key="local",
    )
