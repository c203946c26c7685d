import re
import subprocess
import urllib.request

import pytest
from broker import RealBroker, eventually
from files import COMMAND


@pytest.fixture
def real_kafka(kafka):
    if not isinstance(kafka, RealBroker):
        pytest.skip("needs a real broker, and so Java and Maven")
    return kafka


class Service(subprocess.Popen):
    def __init__(self, arguments, log, **options):
        self._log = log
        with log.open("w") as file:
            super().__init__([*COMMAND, *map(str, arguments)], stderr=file, **options)

    @property
    def notes(self):
        return self._log.read_text()

    def fetch(self, page):
        address = eventually(lambda: re.search(r"http://127.0.0.1:\d+", self.notes))[0]
        opener = urllib.request.build_opener(urllib.request.ProxyHandler({}))
        return opener.open(f"{address}/{page}").read().decode()

    def finish(self):
        self.terminate()
        assert self.wait(60) == 0, self.notes
        assert "Traceback" not in self.notes, self.notes


@pytest.fixture
def start(kafka, tmp_path):
    """Starts a command on the broker, and kills it at the end if it still runs."""
    services = []

    def begin(command, topic, *arguments, **options):
        arguments = [command, "--broker", kafka.address, "--topic", topic, *arguments]
        services.append(Service(arguments, tmp_path / f"{len(services)}.log", **options))
        return services[-1]

    yield begin
    for service in services:
        service.kill()
        service.wait()
        print(service.notes)
