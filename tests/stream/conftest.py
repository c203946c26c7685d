import os
import shutil
import subprocess
import warnings

import pytest
from broker import MockBroker, RealBroker
from files import COMMAND


@pytest.fixture(scope="session")
def kafka(tmp_path_factory):
    if os.environ.get("CI") or all(map(shutil.which, ("java", "mvn", "openssl"))):
        broker = RealBroker(tmp_path_factory.mktemp("kafka"))
    else:
        warnings.warn("No Java or Maven: using a mock cluster, and no fault tests.", stacklevel=1)
        broker = MockBroker()
    yield broker
    broker.stop()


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
