"""A head started by `ray start` with further nodes, and an S3 server, all on loopback."""

import contextlib
import os
import secrets
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

import psutil
from broker import eventually, free_ports, is_listening
from pyarrow import fs

BIN = Path(sys.executable).parent
# Also in this process, before any S3 client is made: the SDK would ask a metadata service.
os.environ["AWS_EC2_METADATA_DISABLED"] = "true"
S3_KEY = "key-of-the-test"
# `ray start` won't join a cluster while Ray is kept to loopback.
NODE = """
import signal, sys
from ray._private.node import Node
from ray._private.parameter import RayParams
ports = dict(min_worker_port=0, max_worker_port=0, dashboard_agent_listen_port=0)
settings = dict(node_ip_address="127.0.0.1", num_cpus=int(sys.argv[2]), object_store_memory=2**28)
Node(RayParams(gcs_address=sys.argv[1], **settings, **ports), head=False)
print("--block")
signal.pause()
"""


def kill_family(process):
    with contextlib.suppress(psutil.NoSuchProcess):
        for member in [process, *process.children(recursive=True)]:
            with contextlib.suppress(psutil.NoSuchProcess):
                member.kill()
    process.wait()


class S3Server:
    def __init__(self, weed, folder):
        parts = ("master", "volume", "filer", "s3")
        ports = iter(free_ports(2 * len(parts)))
        flags = {f"{part}.port{kind}": next(ports) for part in parts for kind in ("", ".grpc")}
        flags |= {
            "ip": "127.0.0.1",
            "ip.bind": "127.0.0.1",
            "s3.ip.bind": "127.0.0.1",
            "dir": folder,
        }
        flags |= {"s3": "true", "s3.port.iceberg": 0, "master.telemetry": "false"}
        flags |= {"master.volumeSizeLimitMB": 64, "master.raftHashicorp": "true"}
        keys = {"AWS_ACCESS_KEY_ID": "tester", "AWS_SECRET_ACCESS_KEY": S3_KEY}
        with (folder / "log").open("w") as log:
            command = [weed, "server", *(f"-{name}={value}" for name, value in flags.items())]
            self.process = psutil.Popen(command, cwd=folder, env=keys, stdout=log, stderr=log)
        eventually(lambda: is_listening(flags["s3.port"]))
        self._options = f"?endpoint_override=127.0.0.1:{flags['s3.port']}&scheme=http&region=a"
        system, _ = fs.FileSystem.from_uri(self.uri("") + "&allow_bucket_creation=true")
        system.create_dir("bucket")

    def uri(self, path):
        return f"s3://tester:{S3_KEY}@bucket/{path}{self._options}"


class Cluster:
    def __init__(self, cpus=1):
        # Short, since Ray's sockets go here.
        self.home = Path(tempfile.mkdtemp(prefix="ray", dir="/tmp"))
        (self.home / "ray_bootstrap_config.yaml").write_text("{}")
        self.environment = {k: v for k, v in os.environ.items() if not k.startswith("RAY_")} | {
            "HOME": str(self.home),
            "PATH": f"{BIN}{os.pathsep}{os.environ['PATH']}",
            "RAY_AUTH_MODE": "token",
            "RAY_AUTH_TOKEN": secrets.token_hex(32),
            "RAY_USAGE_STATS_ENABLED": "0",
            "RAY_USAGE_STATS_REPORT_URL": "disabled://",
            "RAY_ENABLE_WINDOWS_OR_OSX_CLUSTER": "0",
            "RAY_health_check_period_ms": "1000",
            "NO_PROXY": "127.0.0.1",
        }
        port, jobs = free_ports(2)
        self.address, self.jobs, self.nodes = f"127.0.0.1:{port}", f"http://127.0.0.1:{jobs}", []
        options = [f"--port={port}", f"--dashboard-port={jobs}", f"--temp-dir={self.home}/t"]
        options += [
            f"--num-cpus={cpus}",
            "--object-store-memory=200000000",
            "--node-ip-address=127.0.0.1",
        ]
        options += ["--dashboard-agent-listen-port=0", "--min-worker-port=0", "--max-worker-port=0"]
        self._start([BIN / "ray", "start", "--head", "--block", *options])

    def add_node(self, *, prefix=(), cpus=1):
        return self._start([*prefix, sys.executable, "-c", NODE, self.address, str(cpus)])

    def _start(self, command):
        log = self.home / f"{len(self.nodes)}.log"
        with log.open("w") as file:
            environment = self.environment | {"PYTHONUNBUFFERED": "1"}
            node = psutil.Popen(command, env=environment, stdout=file, stderr=file)
        self.nodes.append(node)
        eventually(lambda: "--block" in log.read_text() or node.poll() is not None)
        assert node.poll() is None, log.read_text()
        return node

    def submit(self, *arguments):
        command = [BIN / "ray", "job", "submit", "--address", self.jobs, "--", "setphrase"]
        pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.STDOUT, "text": True}
        return subprocess.Popen([*command, *map(str, arguments)], env=self.environment, **pipes)

    def processes(self, title, nodes=None):
        found = []
        for node in nodes or self.nodes:
            with contextlib.suppress(psutil.NoSuchProcess):
                for child in node.children(recursive=True):
                    with contextlib.suppress(psutil.Error):
                        found += [child] * (title in " ".join(child.cmdline()))
        return found

    def stop(self):
        for node in self.nodes:
            kill_family(node)
        shutil.rmtree(self.home, ignore_errors=True)
