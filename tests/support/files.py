"""Files for the server and its commands to read."""

import json

from support.programs import run_program


def json_lines(objects):
    return "".join(json.dumps(each) + "\n" for each in objects)


def zstd(data):
    """A frame of one raw block, which holds up to 128 KB."""
    return b"\x28\xb5\x2f\xfd\x00\x58" + (len(data) << 3 | 1).to_bytes(3, "little") + data


def make_certificate(folder):
    """The paths of a new self-signed certificate for 127.0.0.1, and of its key."""
    command = (
        "openssl req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -subj /CN=localhost "
        "-addext subjectAltName=IP:127.0.0.1 -out cert.pem -keyout key.pem"
    )
    run_program(*command.split(), cwd=folder)
    return folder / "cert.pem", folder / "key.pem"


def damage(data, old, new):
    """Changes bytes in a data directory whose server has stopped."""
    file = data / "data.mdb"
    content = file.read_bytes()
    assert old in content
    file.write_bytes(content.replace(old, new))
