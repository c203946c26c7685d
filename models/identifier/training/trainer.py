"""Fits an identifier an epoch at a time, alone or as one of several data-parallel workers."""

import io
from collections.abc import Callable
from typing import Any

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn import functional

from setphrase.core.arrays import Ints, concatenated_ranges
from setphrase.core.files import whole_file
from setphrase.core.paths import Location
from setphrase.corpus.matching.matcher import Candidates
from setphrase.models.identifier.decoder import DEFAULT_THRESHOLD
from setphrase.models.identifier.inference import (
    Network,
    equal_length_batches,
    find_expressions,
    run_network,
)
from setphrase.models.identifier.scorer_inputs import scorer_inputs
from setphrase.models.identifier.scoring import score
from setphrase.models.identifier.training.dataset import UNKNOWN
from setphrase.models.identifier.training.network import (
    CandidatePredictor,
    Identifier,
    Predictor,
    Scores,
)
from setphrase.models.identifier.training.planning import Plan
from setphrase.models.identifier.training.targets import expression_loss

STATE_FILE = "state.pt"
_POS_WEIGHT, _HEAD_WEIGHT, _RELATION_WEIGHT, _CANDIDATE_WEIGHT = 0.4, 0.5, 0.3, 1.0
_WARM_UP = 0.03
# An epoch has about this many steps at least, within the bounds on a step's tokens.
_STEPS, _FEWEST_TOKENS, _MOST_TOKENS = 600, 200, 2000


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
        self.best: dict[str, Any] = {"metrics": {}, "weights": {}, "history": []}

    def _batches(self) -> tuple[list[Ints], int]:
        """This worker's batches for the epoch, and the tokens in a full one."""
        offsets, shards = self.plan.examples.sentence_offsets, self.world_size
        random = np.random.default_rng([self.plan.seed, self.epoch])
        repeats = (self.plan.examples.repeats + random.random(len(offsets) - 1)).astype(int)
        order = random.permutation(np.repeat(np.arange(len(repeats)), repeats))
        size = int(np.clip(offsets[-1] // _STEPS, _FEWEST_TOKENS, _MOST_TOKENS)) // shards + 1
        batches = list(equal_length_batches(offsets[order], np.diff(offsets)[order], size))
        # Every worker must take the same number of steps, so the last step wraps around.
        steps = np.resize(random.permutation(len(batches)), -(-len(batches) // shards) * shards)
        return [batches[step] for step in steps[self.rank :: shards]], size

    def _tensors(self, *arrays: Any) -> list[Tensor]:
        return [torch.from_numpy(array).to(self.device) for array in arrays]

    def _loss(self, batch: Ints) -> Tensor:
        examples, tokens = self.plan.examples, batch.ravel()
        features = examples.features.at(batch)
        outputs: list[Any] = self.module(*self._tensors(*features))
        scores = Scores._make(part if part is None else part.flatten(0, 1) for part in outputs)
        offsets = np.arange(len(batch) + 1) * batch.shape[1]
        loss = expression_loss(scores.tags, scores.kinds, examples.targets.at(tokens), offsets)
        for weight, guess, truth in (
            (_POS_WEIGHT, scores.pos, examples.pos),
            (_HEAD_WEIGHT, scores.heads, examples.heads),
            (_RELATION_WEIGHT, scores.relations, examples.relations),
        ):
            if guess is not None and not self.plan.architecture.given_syntax:
                known = np.flatnonzero(truth[tokens] != UNKNOWN)
                rows, wanted = self._tensors(known, truth[tokens[known]])
                loss = loss + weight * functional.cross_entropy(
                    guess[rows], wanted.long(), reduction="sum"
                )
        if self.plan.phrasicon and scores.states is not None:
            lows, highs = np.searchsorted(examples.candidates[1], [batch[:, 0], batch[:, -1] + 1])
            own = concatenated_ranges(lows, highs - lows)
            candidates = Candidates(*examples.candidates[:, own].copy())
            candidates.starts[:] += np.repeat(offsets[:-1] - batch[:, 0], highs - lows)
            heads = scores.heads.argmax(1).cpu().numpy().astype(np.uint8)
            associations = examples.features.associations[tokens]
            inputs = scorer_inputs(
                candidates, self.plan.phrasicon.facts, heads, associations, offsets
            )
            states = functional.pad(scores.states, (0, 0, 0, 1))
            odds = self.identifier.candidate_scorer(states, *self._tensors(*inputs))
            [wanted] = self._tensors(examples.candidate_targets[own])
            error = functional.binary_cross_entropy_with_logits(odds, wanted, reduction="sum")
            loss = loss + _CANDIDATE_WEIGHT * error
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
            self.best |= {"metrics": metrics, "weights": weights}
        self.best["history"].append(metrics)
        return metrics

    def _as_network(self, module: nn.Module) -> Network:
        module.eval()
        return lambda inputs: [
            out.cpu().numpy() for out in module(*self._tensors(*inputs.values()))
        ]

    @torch.no_grad()
    def _dev_scores(self) -> dict[str, float]:
        if self.plan.dev is None:
            return {}
        sentences, inputs = self.plan.dev
        network, scorer = (
            self._as_network(m(self.identifier)) for m in (Predictor, CandidatePredictor)
        )
        outputs = run_network(network, inputs.features, inputs.sentence_offsets)
        found = find_expressions(scorer, self.plan.phrasicon, inputs, outputs, DEFAULT_THRESHOLD)
        exact, link = score(sentences, found.by_sentence(inputs.sentence_offsets))[:2]
        return {"exact_f1": round(exact.f1, 2), "link_f1": round(link.f1, 2)}

    def save(self, folder: Location) -> None:
        state = {
            "epoch": self.epoch,
            "weights": self.identifier.state_dict(),
            "optimiser": self.optimiser.state_dict(),
            "best": self.best,
        }
        with whole_file(folder / STATE_FILE) as stream:
            torch.save(state, stream)

    def restore(self, folder: Location) -> None:
        state = read_checkpoint(folder)
        self.epoch, self.best = state["epoch"], state["best"]
        self.identifier.load_state_dict(state["weights"])
        self.optimiser.load_state_dict(state["optimiser"])


def read_checkpoint(folder: Location) -> dict[str, Any]:
    content = io.BytesIO((folder / STATE_FILE).read_bytes())
    state: dict[str, Any] = torch.load(content, "cpu", weights_only=True)
    return state


def fit_in_process(
    plan: Plan, folder: Location, on_epoch: Callable[[dict[str, float]], object]
) -> dict[str, Any]:
    """The kept epoch's metrics and weights. A run goes on from a checkpoint in its folder."""
    trainer = Trainer(plan, 0, 1, torch.device("cuda" if torch.cuda.is_available() else "cpu"))
    folder.mkdir(exist_ok=True)
    if (folder / STATE_FILE).exists():
        trainer.restore(folder)
    while trainer.epoch < plan.epochs:
        metrics = trainer.run_epoch()
        trainer.save(folder)
        on_epoch(metrics)
    return trainer.best
