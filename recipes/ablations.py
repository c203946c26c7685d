"""The paper's ablations, on STREUSLE's gold data alone: ablations.py DATA CORPORA CACHE"""

import sys
from dataclasses import replace
from pathlib import Path

import numpy as np
import torch
from english import resources_of
from public_data import PublicData

from setphrase.models.identifier.training.planning import from_scratch
from setphrase.models.identifier.training.trainer import Trainer

EPOCHS, SEEDS = 10, 3
VARIANTS = {
    "whole": {},
    "no MI graph": {"mi_graph": False},
    "no dependency graph": {"dependency_graph": False},
    "neither graph": {"mi_graph": False, "dependency_graph": False},
    "early fusion": {"late_fusion": False},
}


def main(data: str, corpora: str, cache: str) -> None:
    public = PublicData(Path(data), Path(corpora))
    train, dev = (public.annotated(f"streusle/{part}.conllulex") for part in ("train", "dev"))
    _, base = from_scratch(train, dev, *resources_of(public, Path(cache).absolute()))
    for name, changes in VARIANTS.items():
        scores = []
        for seed in range(SEEDS):
            architecture = replace(base.architecture, **changes)
            plan = replace(base, architecture=architecture, epochs=EPOCHS, seed=seed)
            trainer = Trainer(plan, 0, 1, torch.device("cpu"))
            # The last epoch, so that nothing is chosen on the set that is scored.
            last = [trainer.run_epoch() for _ in range(EPOCHS)][-1]
            scores.append((last["exact_f1"], last["link_f1"]))
        means, spreads = np.mean(scores, axis=0), np.std(scores, axis=0, ddof=1)
        print(
            name,
            *(f"{m:.1f} ± {s:.1f}" for m, s in zip(means, spreads, strict=True)),
            sep=" | ",
            flush=True,
        )


if __name__ == "__main__":
    main(*sys.argv[1:])
