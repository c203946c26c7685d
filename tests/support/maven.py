import os
import shutil
import subprocess

import pytest


def fetch_jar(artifact, folder):
    if not shutil.which("mvn") and not os.environ.get("CI"):
        pytest.skip("Maven is not installed")
    options = [f"-Dartifact={artifact}", f"-DoutputDirectory={folder}"]
    subprocess.run(["mvn", "-q", "-B", "dependency:copy", *options], check=True, cwd=folder)
    return next(folder.glob("*.jar"))
