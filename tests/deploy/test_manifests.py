import shlex

import click
import kubernetes_validate
import pytest
import yaml
from files import ROOT

from setphrase.cli.main import main

FILES = sorted(ROOT.glob("deploy/**/*.yaml"))
COMPOSE = yaml.safe_load((ROOT / "deploy/compose.yaml").read_text())


def values_of(tree, *keys):
    if isinstance(tree, dict):
        yield from (tree[key] for key in keys if key in tree)
    for branch in (
        tree.values() if isinstance(tree, dict) else tree if isinstance(tree, list) else ()
    ):
        yield from values_of(branch, *keys)


def command_lines():
    for file in FILES:
        for line in values_of(yaml.safe_load(file.read_text()), "command", "args", "entrypoint"):
            words = shlex.split(line) if isinstance(line, str) else line
            words = shlex.split(words[2]) if words[0] == "sh" else words
            if "setphrase" in words:
                yield words[words.index("setphrase") + 1 :]
            elif words[0] != "ray":
                yield words


def test_every_command_line_parses():
    lines = list(command_lines())
    assert sorted(line[0] for line in lines) == sorted(
        ["scan", *["stream", "ingest", "refresh"] * 2]
    )
    for name, *arguments in lines:
        main.commands[name].make_context(name, arguments, click.Context(main))


def test_compose_publishes_ports_on_loopback_only():
    ports = [port for own in values_of(COMPOSE, "ports") for port in own]
    assert ports and all(port.startswith("127.0.0.1:") for port in ports)


@pytest.mark.parametrize(
    "file", sorted(ROOT.glob("deploy/kubernetes/*")), ids=lambda path: path.name
)
def test_manifests_fit_the_kubernetes_schema(file):
    """KubeRay's own schema isn't at hand, so of its resources only the pods are checked."""
    resource = yaml.safe_load(file.read_text())
    pods = values_of(resource, "template", "submitterPodTemplate")
    parts = [{"apiVersion": "v1", "kind": "Pod", "metadata": {"name": "a"}} | pod for pod in pods]
    assert parts
    for part in parts if resource["apiVersion"].startswith("ray.io") else [resource]:
        kubernetes_validate.validate(part, kubernetes_validate.utils.latest_version(), strict=True)
