"""Reserves CPUs on a Ray cluster that other jobs share, or that has yet to grow."""

import logging
import time
from typing import Any

import ray
from ray.util.placement_group import placement_group, placement_group_table, remove_placement_group

# In seconds. Ray's view of what is free lags a little, and new nodes join one by one.
_POLL, _PLACING, _GROWING = 0.25, 5.0, 3.0
_log = logging.getLogger(__name__)


def free_cpus() -> int:
    return int(ray.available_resources().get("CPU", 0))


def wait_for_cpus(least: int, wanted: int) -> int:
    """Returns how many are free. Meanwhile `wanted` are asked for, which an autoscaler sees."""
    # What an earlier step has just released takes a moment to show.
    for _ in range(4):
        if (free := free_cpus()) >= max(least, min(wanted, ray.cluster_resources().get("CPU", 0))):
            return free
        time.sleep(_POLL)
    if free >= least:
        return free
    total = int(ray.cluster_resources().get("CPU", 0))
    _log.warning(
        "Waiting for CPUs: the Ray cluster has %d, of which %d are free, and this needs %d.",
        *(total, free, least),
    )
    requests = [placement_group([{"CPU": 1}]) for _ in range(wanted)]
    placed, changed = 0, time.monotonic()
    try:
        while placed < least or (placed < wanted and time.monotonic() < changed + _GROWING):
            time.sleep(_POLL)
            if (now := sum(map(placed_bundles, requests))) != placed:
                placed, changed = now, time.monotonic()
    finally:
        for request in requests:
            remove_placement_group(request)
    time.sleep(4 * _POLL)
    return max(placed, free_cpus())


def reserve(wanted: int | None) -> Any:
    """A placement group of one-CPU bundles: as many as are wanted and free, all at once."""
    while True:
        free = wait_for_cpus(1, wanted or 1)
        group = placement_group([{"CPU": 1}] * min(free, wanted or free), "SPREAD")
        deadline = time.monotonic() + _PLACING
        while time.monotonic() < deadline:
            if placed_bundles(group) == group.bundle_count:
                return group
            time.sleep(0.01)
        # Another job took them first.
        remove_placement_group(group)


def placed_bundles(group: Any) -> int:
    return sum(map(bool, placement_group_table(group)["bundles_to_node_id"].values()))
