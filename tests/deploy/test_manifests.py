import shlex

import click
import kubernetes_validate
import psutil
import pytest
import yaml
from broker import eventually
from cluster import Cluster, kill_family
from files import COMMAND, ROOT
from prose import Filler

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


def test_the_ray_cluster_has_its_token_from_the_operator_and_can_grow():
    spec = yaml.safe_load((ROOT / "deploy/kubernetes/ray-cluster.yaml").read_text())["spec"]
    assert spec["enableInTreeAutoscaling"]
    assert f"ray=={spec['rayVersion']}" in (ROOT / "constraints.txt").read_text()
    others = [yaml.safe_load(file.read_text()) for file in FILES]
    secrets = {reference["name"] for reference in values_of(others, "secretKeyRef")}
    assert secrets == {spec["authOptions"]["secretName"]}


def test_composes_commands_publish_a_refresh_and_label_with_it(kafka, tmp_path):
    """On a local Ray with Compose's CPU counts. Its worker joins late, as an autoscaler's would."""

    def words_of(service):
        words = shlex.split(COMPOSE["services"][service]["command"])
        return shlex.split(words[2]) if words[0] == "sh" else words

    def cpus_of(service):
        return words_of(service)[words_of(service).index("--num-cpus") + 1]

    def start(name):
        local = {"kafka:29092": kafka.address, "text": topic, "auto": cluster.address}
        local |= {"labelled": f"{topic}-out", "trends": f"{topic}-trends", "0.0.0.0:9108": "0"}
        words = words_of(name)[words_of(name).index(name) :]
        command = [local.get(word, word.replace("/data", str(tmp_path))) for word in words]
        with (tmp_path / name).open("w") as log:
            services.append(psutil.Popen([*COMMAND, *command], env=cluster.environment, stderr=log))
        return (tmp_path / name).read_text

    kafka.send(topic := kafka.create(), Filler().around("lunar cheese", 12))
    cluster, services = Cluster(cpus_of("ray-head")), []
    try:
        notes = start("ingest")
        eventually(lambda: "Waiting for CPUs" in notes())
        cluster.add_node(cpus=cpus_of("ray-worker"))
        eventually(lambda: list(tmp_path.glob("live.store/spans/*")), 180)
        notes = start("refresh")
        eventually(lambda: "Published" in notes(), 180)
        start("stream")
        assert b'lunar cheese","kind' in eventually(lambda: kafka.read(f"{topic}-out"))[0].value()
        assert all(service.poll() is None for service in services)
    finally:
        for service in services:
            kill_family(service)
        cluster.stop()
