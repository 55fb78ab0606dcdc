"""The JSON Schema of a spec, and what it says of members."""

import functools
import json
from pathlib import Path

SCHEMA = json.loads((Path(__file__).parents[2] / "share" / "featcol.schema.json").read_bytes())
DEFINITIONS = SCHEMA["definitions"]
LARGEST_HELD = 1 << 16  # Bytes. The validator takes minutes over the specs that test limits.


@functools.cache
def validator():
    import jsonschema

    return jsonschema.Draft7Validator(SCHEMA)


def faults(spec):
    return [
        f"{list(error.absolute_path)}: {error.message}" for error in validator().iter_errors(spec)
    ]


def types(noun):
    """The types of "column" or "output"."""
    return [rule["if"]["properties"]["type"]["const"] for rule in DEFINITIONS[noun]["allOf"]]


def members(definition):
    return set(DEFINITIONS[definition]["properties"])


@functools.cache
def faults_of_text(text):
    return faults(json.loads(text, strict=False))


def hold_against_compiler(path, result):
    """The schema must take a spec that a command took, and refuse one with an unknown member."""
    if not path.is_file() or path.stat().st_size > LARGEST_HELD:
        return
    if result.status == 0:
        assert not faults_of_text(path.read_bytes())
    elif result.status == 1 and "unknown member" in result.stderr:
        assert faults_of_text(path.read_bytes()), result.stderr
