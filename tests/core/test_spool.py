import numpy as np

from setphrase.core.spool import Spool


def test_arrays_come_back_from_memory_and_from_disk():
    arrays = [np.arange(size, dtype=kind)[::2] for size in (9, 0, 900, 0, 5) for kind in "ifQ"]
    with Spool(100) as spool:
        readers = list(map(spool.put, arrays))
        assert spool.is_full
        for array, read in reversed(list(zip(arrays, readers, strict=True))):
            np.testing.assert_array_equal(read(), array, strict=True)
