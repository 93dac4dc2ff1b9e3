"""Keeps a table in memory, and prints each change.

Arguments: SERVICE_URL ADMIN_URL ROW_TOPIC.
"""

import base64
import functools
import io
import json
import sys
import urllib.request

import fastavro
import pulsar


@functools.cache
def fetch_schemas(admin_url: str, topic: str, version: int) -> tuple[dict, dict]:
    """Returns the Avro schemas of the key and the value."""
    name = topic.removeprefix("persistent://")
    url = f"{admin_url}/admin/v2/schemas/{name}/schema/{version}"
    with urllib.request.urlopen(url, timeout=30) as response:
        schemas = json.loads(json.load(response)["data"])
    return schemas["key"], schemas["value"]


def decode_record(schema: dict, data: bytes) -> dict:
    return fastavro.schemaless_reader(io.BytesIO(data), schema)


def follow_table(service_url: str, admin_url: str, topic: str) -> None:
    rows_by_key: dict[str, dict] = {}
    client = pulsar.Client(service_url)
    reader = client.create_reader(
        topic, pulsar.MessageId.earliest, is_read_compacted=True
    )
    while True:
        message = reader.read_next()
        key = message.partition_key()
        if not key:
            continue  # A message that compaction has removed from its batch.
        if not message.data():
            print("delete", rows_by_key.pop(key, None), flush=True)
            continue
        # The public schema_version() decodes the bytes as UTF-8, which fails from 128.
        version = message._message.int_schema_version()
        key_schema, value_schema = fetch_schemas(admin_url, topic, version)
        row = decode_record(key_schema, base64.b64decode(key))
        row |= decode_record(value_schema, message.data())
        rows_by_key[key] = row
        print("upsert", row, flush=True)


if __name__ == "__main__":
    follow_table(*sys.argv[1:])
