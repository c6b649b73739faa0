import json
from functools import cache

import jsonschema
import pytest

from tests.stages.base import PROJECT
from tests.stages.herdr import HerdrStage

SCHEMA = PROJECT.parent / "shared/contracts/herdr-schema/herdr-api-0.8.2-p20.schema.json"


@cache
def validator(name):
    return jsonschema.Draft202012Validator(json.loads(SCHEMA.read_text()) | {"$ref": f"#/schemas/{name}"})


class CheckedHerdrStage(HerdrStage):
    """Holds every reply to herdr's published schema, where there is a copy of it."""

    def exchange(self, data):
        received = super().exchange(data)
        if received and SCHEMA.exists():
            reply = json.loads(received)
            validator("error_response" if "error" in reply else "success_response").validate(reply)
        return received


@pytest.fixture
def herdr(home):
    with CheckedHerdrStage(home) as stage:
        yield stage


@pytest.fixture
def other_herdr(home):
    with CheckedHerdrStage(home, "other") as stage:
        yield stage
