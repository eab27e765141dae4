"""Programs that check their own answers. `make test-clients` builds them first."""

from pathlib import Path

from support import ROOT, run_program

HERE = Path(__file__).parent
BUILT = ROOT / "build/clients"


def test_go_v2_gets_the_answers_that_it_expects(endpoint, tables):
    assert run_program(BUILT / "go-client", endpoint, tables.name()).stderr == ""


def test_java_v2_gets_the_answers_that_it_expects(endpoint, tables):
    classpath = (BUILT / "java/classpath").read_text()
    run_program("java", "-cp", classpath, HERE / "java/Shop.java", endpoint, tables.name())


def test_electrodb_gets_the_answers_that_it_expects(endpoint, tables):
    table = tables.create("pk:S", "sk:S", global_indexes={"gsi1": ["gsi1pk:S", "gsi1sk:S"]})
    run_program("node", HERE / "electrodb.mjs", endpoint, table)
