import itertools
import os
import shutil
import warnings

import pytest
from broker import MockBroker, RealBroker
from files import write_jsonl
from hypothesis import settings

import setphrase
from setphrase.api import executors
from setphrase.core.compiled import Allowance
from setphrase.core.executor import ThreadExecutor
from setphrase.workers.runtime import connected

# Test inputs are small, and would otherwise never reach the compiled kernels.
os.environ["SETPHRASE_ALWAYS_COMPILE"] = "1"
Allowance.characters = 0
settings.register_profile("seeded", derandomize=True, deadline=None, database=None)
settings.load_profile("seeded")


@pytest.fixture
def store_of(tmp_path):
    """Scans some texts, a document each, into a new store."""
    numbers = itertools.count()

    def scan(texts, **options):
        number = next(numbers)
        corpus = write_jsonl(tmp_path / f"corpus-{number}.jsonl", texts)
        setphrase.scan(corpus, tmp_path / f"store-{number}", **{"label": False, **options})
        return setphrase.Store(tmp_path / f"store-{number}")

    return scan


@pytest.fixture
def shards(monkeypatch):
    """Sets how many threads later scans have, however small their input."""

    def use(count):
        monkeypatch.setattr(
            executors, "ThreadExecutor", lambda *_, **__: ThreadExecutor(size=count)
        )

    return use


@pytest.fixture(scope="session")
def labeller():
    return setphrase.Labeller()


@pytest.fixture(scope="session")
def kafka(tmp_path_factory):
    if os.environ.get("CI") or all(map(shutil.which, ("java", "mvn", "openssl"))):
        broker = RealBroker(tmp_path_factory.mktemp("kafka"))
    else:
        warnings.warn("No Java or Maven: using a mock cluster, and no fault tests.", stacklevel=1)
        broker = MockBroker()
    yield broker
    broker.stop()


@pytest.fixture(scope="module")
def ray_runtime():
    with connected(None, 4):
        yield
