"""docs/config.schema.json says what the parser does."""

import json
import re
from pathlib import Path

import pytest
from jsonschema import Draft7Validator

from paoding.base.errors import PaodingError
from paoding.generate.plan import starter_config
from paoding.team import parse
from paoding.team.model import CONFIGURABLE_ROLES
from support.team import load_yaml

ROOT = Path(__file__).resolve().parents[2]
SCHEMA = json.loads((ROOT / "docs/config.schema.json").read_bytes())
DEFINED, VALIDATOR = SCHEMA["definitions"], Draft7Validator(SCHEMA)
ROLE = {"tools": ["read"], "model": "m", "provider": "p"}
# For each level: its schema, the parser's keys, and a config that has the given settings there.
LEVELS = {
    "top": (SCHEMA, parse.TOP_KEYS, lambda settings: settings),
    "team": (DEFINED["team"], parse.TEAM_KEYS, lambda settings: {"workspaces": {"/srv/a": settings}}),
    "role": (DEFINED["role"], parse.ROLE_KEYS, lambda settings: {"roles": {"mine": ROLE | settings}}),
}


def settings_of(level):
    properties = LEVELS[level][0]["properties"].items()
    resolved = {key: DEFINED[rule["$ref"].rpartition("/")[2]] if "$ref" in rule else rule for key, rule in properties}
    return {key: rule for key, rule in resolved.items() if not rule.get("deprecated")}


def complaints(config):
    try:
        return "\n".join(map(str, parse.parse_config(json.dumps(config).encode(), Path("c")).warnings))
    except PaodingError as error:
        return str(error)


@pytest.mark.parametrize("level", LEVELS)
def test_the_keys_are_the_parsers_and_each_is_described(level):
    Draft7Validator.check_schema(SCHEMA)
    assert set(settings_of(level)) == set(LEVELS[level][1])
    assert all(rule["description"] for rule in settings_of(level).values())
    assert tuple(DEFINED["roles"]["properties"]) == CONFIGURABLE_ROLES


@pytest.mark.parametrize(("level", "key"), [(level, key) for level in LEVELS for key in settings_of(level)])
def test_types_choices_and_lengths_agree(level, key):
    rule, config_with = settings_of(level)[key], LEVELS[level][2]
    for value in (None, 7, True, "word", ["design"], {"design": None}):
        config = config_with({key: value})
        if not VALIDATOR.is_valid(config):
            assert complaints(config), value
        else:
            assert not re.search(f"{key} (must|is ignored because)", complaints(config)), value
    if "enum" in rule:
        offered = re.search("must be one of (.*), and", complaints(config_with({key: "?"})))[1]
        assert offered.split(", ") == [choice for choice in rule["enum"] if choice]
    if "maxLength" in rule:
        assert not complaints(config_with({key: "a" * rule["maxLength"]}))
        assert "over the limit" in complaints(config_with({key: "a" * (rule["maxLength"] + 1)}))


def test_the_starter_with_every_example_switched_on_is_valid():
    examples = re.sub(r"(?m)^#(?=[a-z]|  )", "", starter_config().decode())
    assert "workspaces" in load_yaml(examples)
    VALIDATOR.validate(load_yaml(examples))
    assert not VALIDATOR.is_valid({"roles": {"mine": {"persona": "No tools"}}})
