"""The Chinese catalogue against the source."""

import ast
import re
import runpy
import string
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[2]
SCRIPT = runpy.run_path(str(ROOT / "packaging" / "translations.py"))
FUNCTIONS = (ast.FunctionDef, ast.AsyncFunctionDef, ast.Lambda)


@pytest.fixture(scope="module")
def path():
    (chinese,) = SCRIPT["CATALOGUES"]
    return chinese


@pytest.fixture(scope="module")
def catalog(path):
    return SCRIPT["updated"](path)


def fixed_parts(text):
    """What a translation must keep: placeholders with their formats, quoted commands, and the Alt key."""
    return (
        {field[1:] for field in string.Formatter().parse(text) if field[1] is not None},
        sorted(re.findall(r"%(?:\(\w+\))?[sr]|`[^`]+`|\{\{\w*\}\}", text)),
        re.findall(r"&([a-z])", text.lower()),
    )


def test_every_message_is_translated(catalog):
    assert len(catalog) > 900
    assert SCRIPT["untranslated"](catalog) == []


def test_translations_keep_placeholders_commands_and_shortcuts(catalog):
    pairs = [(one.id[1], one.string[0]) if one.pluralizable else (one.id, one.string) for one in catalog if one.id]
    assert [pair for pair in pairs if pair[1] and fixed_parts(pair[0]) != fixed_parts(pair[1])] == []


def test_the_compiled_catalogue_is_fresh(path, catalog):
    is_fresh = path.with_suffix(".mo").read_bytes() == SCRIPT["compiled"](catalog)
    assert is_fresh, "run packaging/translations.py"


def test_messages_are_literals_that_are_looked_up_at_use():
    """The extractor sees only literals, and a lookup at import would outlive a change of language."""

    def faults(node, *, at_import):
        is_lookup = isinstance(node, ast.Call) and getattr(node.func, "id", "") in ("_", "ngettext")
        if is_lookup and (at_import or not isinstance(node.args[0], ast.Constant)):
            yield node.lineno
        for child in ast.iter_child_nodes(node):
            yield from faults(child, at_import=at_import and not isinstance(node, FUNCTIONS))

    trees = {file: ast.parse(file.read_bytes()) for file in (ROOT / "desktop").rglob("*.py")}
    assert [f"{file}:{line}" for file, tree in trees.items() for line in faults(tree, at_import=True)] == []
