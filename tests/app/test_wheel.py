"""The package as users install it."""

import os
import shutil
import subprocess
import sys
import zipfile

from files import ROOT, json_lines, run

import setphrase


def test_a_wheel_scans_and_labels_outside_the_checkout(tmp_path):
    source, site = tmp_path / "source", tmp_path / "site"
    skipped = shutil.ignore_patterns(".*", "build", "*.egg-info", "__pycache__", "*.store")
    shutil.copytree(ROOT, source, ignore=skipped)
    build = "from setuptools import build_meta; build_meta.build_wheel('dist')"
    subprocess.run([sys.executable, "-c", build], cwd=source, check=True, capture_output=True)
    with zipfile.ZipFile(next(source.glob("dist/*.whl"))) as wheel:
        wheel.extractall(site)
    modules = {path.name for path in (site / "setphrase").rglob("*.py")}
    folders = ("core", "corpus", "models", "analysis", "pipeline", "workers", "stream", "app")
    assert modules == {path.name for name in folders for path in (ROOT / name).rglob("*.py")}

    # A user's own folder of this name must not shadow ours.
    (tmp_path / "models").mkdir()
    options = {"cwd": tmp_path, "env": os.environ | {"PYTHONPATH": str(site)}}
    assert "customer service" in run("scan", source / "examples", "-o", "store", **options).stdout
    [record] = json_lines(run("label", "--text", "They gave up.", **options).stdout)
    assert record == setphrase.label("They gave up.")
    assert list(site.rglob("*.nbi")), "the installed copy was not the one that ran"
