import contextlib
import io
import json
from dataclasses import dataclass
from unittest import mock

import pytest
from hypothesis import settings
from jsonschema import Draft202012Validator

from streams import cli
from tests.brokers import ROOT, Kafka, need

settings.register_profile("seeded", derandomize=True, deadline=None, max_examples=40, database=None)
settings.load_profile("seeded")


@dataclass
class Result:
    code: int
    out: str
    err: str


@pytest.fixture
def uptake():
    """Call the command line in this process, as `uptake("replay", path, "--out", out)`."""

    def call(*arguments):
        out, err, code = io.StringIO(), io.StringIO(), 0
        argv = mock.patch("sys.argv", ["uptake", *map(str, arguments)])
        with argv, contextlib.redirect_stdout(out), contextlib.redirect_stderr(err):
            try:
                cli.main()
            except SystemExit as stop:
                if isinstance(stop.code, str):
                    err.write(stop.code)
                code = 1 if isinstance(stop.code, str) else stop.code or 0
        return Result(code, out.getvalue(), err.getvalue())

    return call


@pytest.fixture(scope="session")
def kafka(tmp_path_factory):
    """One real broker for all tests. Each keeps to topics of its own."""
    need("java", "mvn")
    with Kafka(tmp_path_factory.mktemp("kafka")) as broker:
        yield broker


@pytest.fixture
def check_schema():
    """Check records against one of the published JSON Schemas."""

    def check(name, records):
        validator = Draft202012Validator(json.loads((ROOT / f"docs/schemas/{name}.json").read_text()))
        assert [validator.validate(record) for record in records]

    return check
