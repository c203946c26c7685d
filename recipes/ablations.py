"""The paper's ablations, on the shipped model's recipe: ablations.py DATA CORPORA CACHE [EPOCHS]"""

import sys
from dataclasses import replace
from pathlib import Path

import torch
from english import EPOCHS, make_plan
from public_data import PublicData

from setphrase.models.identifier.training.trainer import Trainer

VARIANTS = {
    "whole": {},
    "neither graph": {"mi_graph": False, "dependency_graph": False},
    "no MI graph": {"mi_graph": False},
    "no dependency graph": {"dependency_graph": False},
    "early fusion": {"late_fusion": False},
}


def main(data: str, corpora: str, cache: str, epochs: str = str(EPOCHS)) -> None:
    _, base = make_plan(PublicData(Path(data), Path(corpora)), Path(cache).absolute())
    for name, changes in VARIANTS.items():
        plan = replace(base, architecture=replace(base.architecture, **changes), epochs=int(epochs))
        trainer = Trainer(plan, 0, 1, torch.device("cpu"))
        # The last epoch, so that nothing is chosen on the set that is scored.
        last = [trainer.run_epoch() for _ in range(plan.epochs)][-1]
        print(f"{name} | {last['exact_f1']:.1f} | {last['link_f1']:.1f}", flush=True)


if __name__ == "__main__":
    main(*sys.argv[1:])
