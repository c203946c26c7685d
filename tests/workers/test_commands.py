"""Whole commands that start a private Ray, watched from outside."""

import contextlib
import ipaddress
import json
import os
import subprocess
import sys
import time

import psutil
import pytest
import spacy
from annotations import write_cupt
from files import COMMAND, ROOT, json_lines, run

import setphrase

# Python processes note each address that they look up or connect to. Any but loopback is refused,
# so that nothing leaves the machine even if this test is about to fail.
AUDIT = """
import os, sys
def audit(event, arguments):
    if event in ("socket.getaddrinfo", "socket.connect"):
        address = arguments if event == "socket.getaddrinfo" else arguments[1]
        if isinstance(address, tuple) and address[0] not in ("127.0.0.1", "::1", "localhost", None):
            with open(os.environ["OUTSIDE_LOG"], "a") as log:
                print(event, address[0], file=log)
            raise OSError("refused by the test")
sys.addaudithook(audit)
"""


def watch(tmp_path, *arguments, command=COMMAND):
    """Run a command, asserting that it stays on loopback and leaves nothing behind."""
    home, log = tmp_path / "home", tmp_path / "outside.log"
    home.mkdir(exist_ok=True)
    (tmp_path / "sitecustomize.py").write_text(AUDIT)
    environment = {k: v for k, v in os.environ.items() if not k.startswith(("RAY_", "GLOO_"))}
    environment |= {"HOME": str(home), "PYTHONPATH": str(tmp_path), "OUTSIDE_LOG": str(log)}
    addresses, children = set(), set()
    with (tmp_path / "output").open("w+") as output:
        process = psutil.Popen(
            [*command, *map(str, arguments)], env=environment, stdout=output, stderr=output
        )
        while process.poll() is None:
            with contextlib.suppress(psutil.Error):
                children.update(process.children(recursive=True))
            for child in (process, *children):
                with contextlib.suppress(psutil.Error):
                    for socket in child.net_connections():
                        addresses.update(end.ip for end in (socket.laddr, socket.raddr) if end)
            time.sleep(0.3)
    printed = (tmp_path / "output").read_text()
    assert process.returncode == 0, printed
    assert addresses
    assert all(ipaddress.ip_address(a.removeprefix("::ffff:")).is_loopback for a in addresses), (
        addresses
    )
    assert not log.exists(), log.read_text()
    assert not list(home.glob(".ray*")) + list(home.glob("ray*"))
    _, alive = psutil.wait_procs(children, timeout=20)
    assert not [child for child in alive if child.status() != psutil.STATUS_ZOMBIE]
    return printed


@pytest.fixture
def data(tmp_path):
    return write_cupt(tmp_path / "train.cupt", 400, 0), write_cupt(tmp_path / "dev.cupt", 60, 1)


def test_scan_on_two_actors(tmp_path):
    printed = watch(tmp_path, "scan", ROOT / "examples", "-o", tmp_path / "store", "--workers", 2)
    assert "36 documents" in printed
    assert "customer service" in printed


def test_ray_stays_private_in_a_program_that_imported_it_first(tmp_path):
    program = "import sys, ray, setphrase; print(setphrase.scan(*sys.argv[1:], workers=2))"
    python = [sys.executable, "-c", program]
    assert "documents=36" in watch(tmp_path, ROOT / "examples", tmp_path / "s", command=python)


def test_two_workers_train_a_model_that_loads_elsewhere(tmp_path, data):
    model = tmp_path / "model"
    watch(tmp_path, "train", data[0], "--dev", data[1], "-o", model, "--workers", 2, "--epochs", 5)
    moved = model.rename(tmp_path / "moved")
    rows = json_lines(run("evaluate", data[1], "--model", moved, "--format", "jsonl").stdout)
    assert rows[0]["f1"] > 95
    assert {"strong", "gappy", "phrasal-verb"} <= {row["subset"] for row in rows}
    text = "they gave the box up."
    [record] = json_lines(run("label", "--text", text, "--model", moved).stdout)
    assert record == setphrase.Labeller(moved).label(text)
    assert [(s["phrase"], s["kind"]) for s in record["spans"]] == [("give up", "phrasal-verb")]
    assert not list(tmp_path.glob("*.checkpoints"))


def test_killed_training_resumes_with_a_spacy_pipeline(tmp_path, data):
    pipeline = spacy.blank("de")
    pipeline.add_pipe("attribute_ruler").add([[{"LOWER": "gave"}]], {"POS": "VERB"})
    pipeline.to_disk(tmp_path / "pipeline")
    model = tmp_path / "model"
    arguments = ["train", data[0], "-o", model, "--epochs", "8", "--spacy", tmp_path / "pipeline"]
    process = psutil.Popen([*COMMAND, *arguments], stderr=subprocess.PIPE, text=True)
    assert any(line.startswith("Epoch 3 ") for line in process.stderr)
    family = [process, *process.children(recursive=True)]
    for member in family:
        with contextlib.suppress(psutil.NoSuchProcess):
            member.kill()
    process.communicate()
    assert not model.exists()

    notes = run(*arguments).stderr
    assert "Epoch 1 " not in notes
    assert "Epoch 8 " in notes
    (tmp_path / "pipeline").rename(tmp_path / "gone")
    assert json.loads((model / "model.json").read_text())["language"] == "de"
    assert setphrase.evaluate(data[1], model=model)["f1"][0].as_py() > 95
