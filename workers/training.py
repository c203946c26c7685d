"""Runs a trainer on Ray Train, with a checkpoint after every epoch."""

import logging
import os
import socket
import tempfile
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import Any

import ray
import torch
from ray import train
from ray.train.torch import TorchConfig, TorchTrainer, get_device
from ray.util.queue import Queue

from setphrase.core.errors import SetphraseError
from setphrase.core.paths import Location
from setphrase.models.identifier.training.planning import Plan
from setphrase.models.identifier.training.trainer import Trainer, read_checkpoint
from setphrase.workers.placement import wait_for_cpus
from setphrase.workers.runtime import check_nodes, is_private

_RESTARTS = 2


def _work(config: dict[str, Any]) -> None:
    context = train.get_context()
    rank, world_size = context.get_world_rank(), context.get_world_size()
    torch.set_num_threads(config["threads"])
    trainer = Trainer(ray.get(config["plan"]), rank, world_size, get_device())
    if checkpoint := train.get_checkpoint():
        with checkpoint.as_directory() as folder:
            trainer.restore(Path(folder))
    while trainer.epoch < trainer.plan.epochs:
        metrics = trainer.run_epoch()
        if rank:
            train.report(metrics)
            continue
        with tempfile.TemporaryDirectory() as folder:
            trainer.save(Path(folder))
            train.report(metrics, train.Checkpoint.from_directory(folder))
        config["epochs_done"].put(metrics)


def _meet_in_file(file: str, backend: str) -> None:
    loopback = next(name for _, name in socket.if_nameindex() if name.startswith("lo"))
    os.environ["GLOO_SOCKET_IFNAME"] = os.environ["NCCL_SOCKET_IFNAME"] = loopback
    context = train.get_context()
    torch.distributed.init_process_group(
        backend, file, world_size=context.get_world_size(), rank=context.get_world_rank()
    )
    # The file goes once all have met, so any connections that are made lazily are made now.
    torch.distributed.barrier()


class _LoopbackBackend(TorchConfig().backend_cls):  # type: ignore[misc]
    """Torch's usual meeting point is a server on every interface, so meet in a file instead."""

    def on_start(self, worker_group: Any, backend_config: "_LoopbackConfig") -> None:
        if len(worker_group) > 1:
            with tempfile.TemporaryDirectory(prefix="setphrase-") as folder:
                file = Path(folder) / "meeting"
                worker_group.execute(_meet_in_file, file.as_uri(), backend_config.backend)


class _LoopbackConfig(TorchConfig):
    @property
    def backend_cls(self) -> type:
        return _LoopbackBackend


def choose_device(has_gpus: bool) -> tuple[bool, str]:
    """Whether to use GPUs, and torch's back end. Ray also counts GPUs without CUDA, as Apple's."""
    use_gpu = has_gpus and torch.backends.cuda.is_built()  # type: ignore[no-untyped-call]
    return use_gpu, "nccl" if use_gpu and torch.distributed.is_nccl_available() else "gloo"


def fit(
    plan: Plan,
    *,
    workers: int,
    folder: Location,
    on_epoch: Callable[[dict[str, float]], object],
) -> dict[str, Any]:
    """The best epoch's metrics and weights. A run goes on from a checkpoint in its folder."""
    # With none at all, the cluster may yet grow.
    if 0 < (total := int(ray.cluster_resources().get("CPU", 0))) < workers:
        raise SetphraseError(f"{workers} workers need as many CPUs, and the cluster has {total}.")
    cpus = wait_for_cpus(workers, workers)
    check_nodes(folder.parent)
    use_gpu, backend = choose_device(ray.available_resources().get("GPU", 0) >= workers)
    # A small network gains little from more threads than this.
    threads = min(4, cpus // workers) if is_private() else 1
    epochs_done = Queue(actor_options={"num_cpus": 0})
    logging.getLogger("ray.train").setLevel(logging.ERROR)
    system, path = None, str(folder.parent)
    if not isinstance(folder, Path):
        system, path = folder.fs.fs.base_fs, f"{folder.fs.root}/{folder.parent.path}"
    trainer = TorchTrainer(
        _work,
        train_loop_config={"plan": ray.put(plan), "threads": threads, "epochs_done": epochs_done},
        torch_config=(_LoopbackConfig if is_private() else TorchConfig)(backend),
        scaling_config=train.ScalingConfig(
            num_workers=workers, use_gpu=use_gpu, resources_per_worker={"CPU": threads}
        ),
        run_config=train.RunConfig(
            name=folder.name,
            storage_path=path,
            storage_filesystem=system,
            checkpoint_config=train.CheckpointConfig(num_to_keep=2),
            failure_config=train.FailureConfig(max_failures=_RESTARTS),
        ),
    )

    def relay() -> None:
        while (metrics := epochs_done.get()) is not None:
            on_epoch(metrics)

    with ThreadPoolExecutor(1) as pool:
        pool.submit(relay)
        try:
            result = trainer.fit()
        except train.TrainingFailedError as error:
            raise SetphraseError(
                f"Training failed. The same command goes on from the last checkpoint. {error}"
            ) from error
        finally:
            epochs_done.put(None)
    assert result.checkpoint is not None
    with result.checkpoint.as_directory() as last:
        best: dict[str, Any] = read_checkpoint(Path(last))["best"]
    return best
