"""Avro and JSON Schema records, as Confluent's serializers frame them."""

import re

import msgspec

from streams.errors import UptakeError

try:
    from confluent_kafka.schema_registry import SchemaRegistryClient, SchemaRegistryError
    from confluent_kafka.schema_registry.avro import AvroDeserializer
    from confluent_kafka.schema_registry.json_schema import JSONDeserializer
except ImportError:
    raise UptakeError("--schema-registry needs more packages: install confluent-kafka[avro,json]") from None

TIMEOUT_SECONDS = 10
_SCHEMA_NOT_FOUND = 40403


class Registry:
    def __init__(self, url: str) -> None:
        self._shown_url = re.sub(r"[^/]*@", "", url)
        try:
            self._client = SchemaRegistryClient({"url": url, "timeout": TIMEOUT_SECONDS})
        except ValueError:
            raise UptakeError(f"--schema-registry needs an http or https URL, not {self._shown_url}") from None
        # A record names its writer's schema, so no subject is needed.
        conf = {"subject.name.strategy": lambda context, record_name: None}
        self._deserializers = {
            "AVRO": AvroDeserializer(self._client, conf=conf),
            "JSON": JSONDeserializer(None, schema_registry_client=self._client, conf=conf),
        }
        self._kinds: dict[int, str | None] = {}

    def to_json(self, value: bytes) -> bytes:
        """Raises `ValueError` if the record is at fault, and `UptakeError` if the registry is."""
        if len(value) <= 5:
            raise ValueError("the record is too short to hold a schema id and data")
        schema_id = int.from_bytes(value[1:5])
        kind = self._kind_of(schema_id)
        if kind is None:
            raise ValueError(f"the Schema Registry does not know the record's schema (id {schema_id})")
        if kind not in self._deserializers:
            raise ValueError(f"only Avro and JSON schemas are supported (schema {schema_id} is {kind})")
        try:
            return msgspec.json.encode(self._deserializers[kind](value))
        except Exception as error:  # Decoders fail on corrupt bytes in many ways.
            raise ValueError(f"the record does not fit its schema (id {schema_id}: {str(error)[:100]})") from None

    def _kind_of(self, schema_id: int) -> str | None:
        # Unknown ids are remembered too, or each record of a foreign topic would cost a request.
        if schema_id not in self._kinds:
            if len(self._kinds) >= 10_000:
                self._kinds.clear()
            self._kinds[schema_id] = self._ask(schema_id)
        return self._kinds[schema_id]

    def _ask(self, schema_id: int) -> str | None:
        try:
            return self._client.get_schema(schema_id).schema_type or "AVRO"
        except Exception as error:  # The client lets its HTTP library's errors through.
            if isinstance(error, SchemaRegistryError) and error.error_code == _SCHEMA_NOT_FOUND:
                return None
            raise UptakeError(f"the Schema Registry at {self._shown_url} failed: {error}") from None
