"""Applying a config in this process, and reading the result with a parser other than the app's own."""

from ruamel.yaml import YAML

from paoding.service.operations import perform
from paoding.service.report import Request


def load_yaml(data):
    yaml = YAML(typ="safe", pure=True)
    yaml.constructor.add_constructor("tag:yaml.org,2002:js", lambda _loader, node: {"js": node.value})
    return yaml.load(data)


def apply(box, config=None, action="apply", **request):
    if config is not None:
        box.save_config(config)
    return perform(box.home, Request(action, **request)).report


def applied(box, config=None, action="apply", **request):
    report = apply(box, config, action, **request)
    assert not report.errors
    return report


def messages(problems):
    return "\n".join(f"{problem.line}: {problem.message}" for problem in problems)


def preset_rows(path):
    rows = (row for entry in load_yaml(path.read_bytes()) for row in entry.get("insert", []))
    return {row["config"]["id"]: row["config"] for row in rows if row["name"] == "@deepseek-ai/dsh-agent-preset"}


def by_id(rows):
    return {row["id"]: row.get("config") for row in rows}


def composition(box, preset="orchestrator"):
    """The config of each row of a preset directory."""
    return by_id(load_yaml((box.home.presets_dir / preset / "agent.cordis.yml").read_bytes()))


def role_tools(box, role, preset="orchestrator"):
    return next(rule["allow"] for rule in composition(box, preset)["paoding-team"]["roles"] if rule["name"] == role)
