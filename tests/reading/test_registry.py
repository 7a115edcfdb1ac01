import io
import json
import threading
from datetime import UTC, datetime
from http.server import BaseHTTPRequestHandler, HTTPServer

import pytest

from streams.errors import UptakeError
from tests.reading.samples import MS, SECONDS, parse, plain

fastavro = pytest.importorskip("fastavro", reason="needs the registry extra")

AVRO = {
    "type": "record",
    "name": "Post",
    "fields": [
        {"name": "user", "type": "long"},
        {"name": "hashtags", "type": {"type": "array", "items": "string"}},
        {"name": "timestamp", "type": {"type": "long", "logicalType": "timestamp-millis"}},
    ],
}
ANSWERS = {
    "1": (200, {"schema": json.dumps(AVRO)}),
    "2": (200, {"schemaType": "JSON", "schema": json.dumps({"type": "object", "required": ["user"]})}),
    "3": (200, {"schemaType": "PROTOBUF", "schema": 'syntax = "proto3";'}),
    "4": (401, {"error_code": 401, "message": "Unauthorized"}),
    "9": (404, {"error_code": 40403, "message": "Schema not found"}),
}


@pytest.fixture
def registry():
    class Handler(BaseHTTPRequestHandler):
        def do_GET(self):
            server.requests.append(self.path)
            status, body = ANSWERS[self.path.partition("?")[0].removeprefix("/schemas/ids/")]
            self.send_response(status)
            self.end_headers()
            self.wfile.write(json.dumps(body).encode())

        def log_message(self, *_):
            pass

    with HTTPServer(("127.0.0.1", 0), Handler) as server:
        server.requests, server.url = [], f"http://ada:secret@127.0.0.1:{server.server_port}"
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        yield server
        server.shutdown()


def framed(schema_id, payload):
    return b"\0" + schema_id.to_bytes(4) + payload


def avro_post():
    buffer = io.BytesIO()
    post = {"user": 2**60, "hashtags": ["Avro"], "timestamp": datetime.fromtimestamp(SECONDS, UTC)}
    fastavro.schemaless_writer(buffer, AVRO, post)
    return framed(1, buffer.getvalue())


def test_avro_json_schema_and_bare_json_share_a_topic(registry):
    values = [avro_post(), framed(2, json.dumps(plain()).encode()), plain(hashtag="bare")]
    parsed = parse(*values, *values, schema_registry=registry.url)
    assert parsed.rejected == []
    expected = [(str(2**60), "avro", MS), ("42", "python", MS), ("42", "bare", MS)]
    assert parsed.adoptions.select("user", "hashtag", "time").rows() == expected * 2
    assert len(registry.requests) == 2


def test_bad_records_are_rejected_without_a_request_each(registry):
    values = [avro_post()[:-3], framed(2, b"{}"), framed(3, b"x"), framed(9, b"x"), framed(9, b"y"), b"\0"]
    causes = ["does not fit", "does not fit", "PROTOBUF", "does not know", "does not know", "too short"]
    rejected = parse(*values, schema_registry=registry.url).rejected
    assert all(cause in reason for cause, (_, reason) in zip(causes, rejected, strict=True))
    assert len(registry.requests) == 4


def test_a_failing_registry_is_not_blamed_on_the_record(registry):
    with pytest.raises(UptakeError, match="Unauthorized") as failure:
        parse(framed(4, b"x"), schema_registry=registry.url)
    assert "secret" not in str(failure.value)
