import pytest

from setphrase.workers.runtime import connected


@pytest.fixture(scope="module")
def ray_runtime():
    with connected(None, 4):
        yield
