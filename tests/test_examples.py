"""The programs in examples/ run, and print what the Unicode database says."""

import sys
import unicodedata

from support import run_program


def line(character):
    return f"U+{ord(character):04X} {character} {unicodedata.name(character)}"


def expected_lines():
    signs = [c for c in map(chr, range(sys.maxunicode + 1)) if unicodedata.category(c) == "Sc"]
    for number, start in enumerate(range(0, len(signs) + 1, 25), 1):
        yield f"Page {number}"
        yield from map(line, signs[start : start + 25])
    yield "Batch"
    yield from map(line, "αβγδεζηθικλμνξοπρςστυφχψω")


def test_both_readers_print_what_was_loaded(start_server):
    server = start_server()
    loaded = run_program(sys.executable, "examples/load.py", server.endpoint).stdout
    pages = server.wire().pages("Scan", TableName="Unicode", Select="COUNT")
    assert loaded.startswith(f"Loaded {sum(page['Count'] for page in pages)} characters")

    expected = list(expected_lines())
    for reader in (sys.executable, "examples/read_2012.py"), ("node", "examples/read_2011.mjs"):
        assert run_program(*reader, server.endpoint).stdout.splitlines() == expected
