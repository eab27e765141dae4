"""HTTPS, with --tls-cert and --tls-key."""

import os
import ssl
import time
from pathlib import Path

import pytest
from raw_http import connect, is_closed, post, read_reply

from support import run_stator, table_definition, wait_until
from support.files import make_certificate


def processor_seconds(server):
    fields = Path(f"/proc/{server.process.pid}/stat").read_text().rpartition(")")[2].split()
    return (int(fields[11]) + int(fields[12])) / os.sysconf("SC_CLK_TCK")


@pytest.fixture(scope="module")
def certificate(tmp_path_factory):
    return make_certificate(tmp_path_factory.mktemp("tls"))


def test_tls_serves_an_sdk(start_server, certificate, tmp_path):
    server = start_server("--tls-cert", certificate[0], "--tls-key", certificate[1], data=tmp_path)
    assert server.endpoint.startswith("https://")
    client = server.client(verify=str(certificate[0]))
    client.create_table(**table_definition("secure"))
    item = {"pk": {"S": "a"}, "text": {"S": "x" * 300_000}}
    client.put_item(TableName="secure", Item=item)
    assert client.get_item(TableName="secure", Key={"pk": item["pk"]})["Item"] == item


@pytest.mark.parametrize("version", [ssl.TLSVersion.TLSv1_2, ssl.TLSVersion.TLSv1_3])
def test_a_stalled_handshake_costs_no_processor_time(start_server, certificate, version):
    server = start_server("--tls-cert", certificate[0], "--tls-key", certificate[1])
    context = ssl.create_default_context(cafile=certificate[0])
    context.maximum_version = version
    with connect(server) as silent, connect(server) as begun, connect(server) as plain:
        begun.sendall(b"\x16\x03\x01")
        plain.sendall(post())
        wait_until(lambda: is_closed(plain))
        before = processor_seconds(server)
        time.sleep(0.5)
        assert processor_seconds(server) - before < 0.05
        with context.wrap_socket(silent, server_hostname="127.0.0.1") as secured:
            secured.sendall(post())
            assert read_reply(secured).status == 200
        server.stop()


def test_a_file_that_is_not_the_key_stops_the_start(certificate):
    flags = ["--memory", "--port", 0, "--tls-cert", certificate[0], "--tls-key", certificate[0]]
    result = run_stator(*flags)
    assert result.returncode == 1
    assert "must be a certificate and its unencrypted key" in result.stderr
