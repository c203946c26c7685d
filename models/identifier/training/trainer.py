"""Fits an identifier an epoch at a time, alone or as one of several data-parallel workers."""

from pathlib import Path
from typing import Any

import numpy as np
import torch
from torch import Tensor, nn

from setphrase.core.arrays import Ints
from setphrase.models.identifier.decoder import DEFAULT_THRESHOLD, decode
from setphrase.models.identifier.features import Features
from setphrase.models.identifier.inference import equal_length_batches, run_network
from setphrase.models.identifier.scoring import score
from setphrase.models.identifier.training.dataset import UNKNOWN
from setphrase.models.identifier.training.network import Identifier, Predictor
from setphrase.models.identifier.training.planning import Plan
from setphrase.models.identifier.training.targets import expression_loss

_STATE_FILE = "state.pt"
_POS_WEIGHT, _HEAD_WEIGHT = 0.3, 0.15
_WARM_UP = 0.03
# An epoch has about this many steps at least, within the bounds on a step's tokens.
_STEPS, _FEWEST_TOKENS, _MOST_TOKENS = 600, 200, 1200


class Trainer:
    def __init__(self, plan: Plan, rank: int, world_size: int, device: torch.device) -> None:
        torch.manual_seed(plan.seed)
        self.plan, self.rank, self.world_size, self.device = plan, rank, world_size, device
        self.identifier = Identifier(plan.architecture)
        weights = {name: torch.tensor(array) for name, array in plan.initial_weights.items()}
        self.identifier.load_state_dict(weights, strict=False)
        self.identifier.to(device)
        self.module: nn.Module = self.identifier
        if world_size > 1:
            self.module = nn.parallel.DistributedDataParallel(self.identifier)
        self.optimiser = torch.optim.AdamW(
            self.identifier.parameters(), betas=(0.9, 0.98), weight_decay=0.02, fused=True
        )
        self.epoch = 0
        self.best: dict[str, Any] = {"metrics": {}, "weights": {}}

    def _batches(self) -> tuple[list[Ints], int]:
        """This worker's batches for the epoch, and the tokens in a full one."""
        offsets, shards = self.plan.examples.sentence_offsets, self.world_size
        random = np.random.default_rng([self.plan.seed, self.epoch])
        order = random.permutation(
            np.repeat(np.arange(len(offsets) - 1), self.plan.examples.repeats)
        )
        size = int(np.clip(offsets[-1] // _STEPS, _FEWEST_TOKENS, _MOST_TOKENS)) // shards + 1
        batches = list(equal_length_batches(offsets[order], np.diff(offsets)[order], size))
        # Every worker must take the same number of steps, so the last step wraps around.
        turns = np.resize(random.permutation(len(batches)), -(-len(batches) // shards) * shards)
        return [batches[turn] for turn in turns[self.rank :: shards]], size

    def _tensors(self, *arrays: Any) -> list[Tensor]:
        return [torch.from_numpy(array).to(self.device) for array in arrays]

    def _loss(self, batch: Ints) -> Tensor:
        examples, tokens = self.plan.examples, batch.ravel()
        scores = self.module(*self._tensors(*examples.features.at(batch)))
        tags, kinds, pos, heads = (part.flatten(0, 1) for part in scores)
        offsets = np.arange(len(batch) + 1) * batch.shape[1]
        loss = expression_loss(tags, kinds, examples.targets.at(tokens), offsets)
        if not self.plan.architecture.given_syntax:
            truths = self._tensors(examples.pos[tokens], examples.heads[tokens])
            for weight, guess, truth in zip(
                (_POS_WEIGHT, _HEAD_WEIGHT), (pos, heads), truths, strict=True
            ):
                loss = loss + weight * nn.functional.cross_entropy(
                    guess, truth.long(), ignore_index=UNKNOWN, reduction="sum"
                )
        return loss

    def run_epoch(self) -> dict[str, float]:
        torch.manual_seed(hash((self.plan.seed, self.epoch, self.rank)))
        self.module.train()
        batches, size = self._batches()
        for step, batch in enumerate(batches):
            done = (self.epoch + (step + 0.5) / len(batches)) / self.plan.epochs
            for group in self.optimiser.param_groups:
                group["lr"] = self.plan.learning_rate * min(done / _WARM_UP, 1 - done)
            self.optimiser.zero_grad()
            torch.autograd.backward(self._loss(batch) / size)
            self.optimiser.step()
        self.epoch += 1
        metrics = {"epoch": self.epoch, **self._dev_scores()}
        if metrics.get("exact_f1", 0) >= self.best["metrics"].get("exact_f1", 0):
            weights = {name: w.cpu().clone() for name, w in self.identifier.state_dict().items()}
            self.best = {"metrics": metrics, "weights": weights}
        return metrics

    @torch.no_grad()
    def _dev_scores(self) -> dict[str, float]:
        dev, predictor = self.plan.dev, Predictor(self.identifier).eval()
        if dev is None:
            return {}

        def network(features: Features) -> list[Any]:
            return [output.cpu().numpy() for output in predictor(*self._tensors(*features))]

        tags, kinds, _ = run_network(network, dev.features, dev.sentence_offsets)
        found = decode(tags, kinds, dev.sentence_offsets, DEFAULT_THRESHOLD)
        exact, link = score(dev.sentences, found.by_sentence(dev.sentence_offsets))[:2]
        return {"exact_f1": round(exact.f1, 2), "link_f1": round(link.f1, 2)}

    def save(self, folder: Path) -> None:
        state = {
            "epoch": self.epoch,
            "weights": self.identifier.state_dict(),
            "optimiser": self.optimiser.state_dict(),
            "best": self.best,
        }
        torch.save(state, folder / _STATE_FILE)

    def restore(self, folder: Path) -> None:
        state = read_checkpoint(folder)
        self.epoch, self.best = state["epoch"], state["best"]
        self.identifier.load_state_dict(state["weights"])
        self.optimiser.load_state_dict(state["optimiser"])


def read_checkpoint(folder: Path) -> dict[str, Any]:
    state: dict[str, Any] = torch.load(folder / _STATE_FILE, "cpu", weights_only=True)
    return state
