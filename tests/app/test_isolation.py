"""The main commands, where loopback is the only network and nothing may be written."""

import os
import subprocess
import sys
from pathlib import Path

import pytest
from documents import PARAGRAPHS, files_of
from files import ROOT, json_lines

import setphrase

# The kernel counts what had no route, and look-ups that met no name server on loopback.
WATCH = """
set -e
ip link set lo up
mount --bind resolv.conf /etc/resolv.conf
counts() { grep -E '^(Ip|Udp):' /proc/net/snmp; grep Ip6OutNoRoutes /proc/net/snmp6 || true; }
sh -ec "$1" >&2
counts
"""
# ONNX Runtime waits some seconds before it reports, so a labeller stays open throughout.
COMMANDS = """
(echo They gave up.; sleep 20) | setphrase label - &
python -c "import spacy, time; spacy.blank('en').add_pipe('setphrase'); time.sleep(15)" &
setphrase scan examples -o store --workers 2
setphrase phrases store
setphrase kwic store 'of course'
setphrase report store -o report.html
setphrase scan formats -o formats.store --no-label --top 0
setphrase label --lang es --lexicon frases.txt --text 'Lo llevaron a cabo.'
setphrase phrases store -o phrases.xlsx
setphrase refresh store -o model
wait
"""


def in_namespace(tmp_path, script, *arguments, **variables):
    if subprocess.run(["unshare", "-rnm", "true"], capture_output=True).returncode:
        pytest.skip("needs network and mount namespaces")
    (home := tmp_path / "home").mkdir(exist_ok=True)
    environment = {"HOME": str(home), "PATH": f"{Path(sys.executable).parent}:{os.environ['PATH']}"}
    command = ["unshare", "-rnm", "sh", "-c", script, "sh", *arguments]
    result = subprocess.run(
        command, cwd=tmp_path, env=environment | variables, capture_output=True, text=True
    )
    assert result.returncode == 0, result.stderr
    return result.stdout


def attempts_to_call_out(tmp_path, commands):
    (tmp_path / "resolv.conf").write_text("nameserver 127.0.0.1\n")
    lines = [line.split() for line in in_namespace(tmp_path, WATCH, commands).splitlines()]
    ip, udp = (dict(zip(*lines[at : at + 2], strict=True)) for at in (0, 2))
    return sum(map(int, [ip["OutNoRoutes"], udp["NoPorts"], *(line[1] for line in lines[4:])]))


def test_nothing_looks_up_a_name_or_calls_out(tmp_path):
    (tmp_path / "examples").symlink_to(ROOT / "examples")
    (tmp_path / "frases.txt").write_text("llevar a cabo")
    (tmp_path / "formats").mkdir()
    for name, content in files_of(PARAGRAPHS).items():
        (tmp_path / "formats" / name).write_bytes(content)
    assert attempts_to_call_out(tmp_path, COMMANDS) == 0
    assert not [file for file in (tmp_path / "home").rglob("*") if file.is_file()]
    assert attempts_to_call_out(tmp_path, "getent hosts setphrase.invalid || true") > 0


def test_a_read_only_install_and_home(tmp_path):
    script = """
        set -e
        for folder in "$1" "$HOME"; do
            mount --bind "$folder" "$folder" && mount -o remount,bind,ro "$folder"
        done
        setphrase label --text "They gave up."
    """
    [record] = json_lines(in_namespace(tmp_path, script, ROOT))
    assert record == setphrase.label("They gave up.")
