"""Prints the model card's figures: python recipes/report.py DATA [MODEL]"""

import sys
from pathlib import Path

from public_data import PublicData

import setphrase
from setphrase.models.identifier.evaluation import evaluate


def main(data: str, model: str | None = None) -> None:
    sets = PublicData(Path(data), Path()).dev_sets()
    for threshold in (0.2, 0.35, 0.5, 0.7, 0.9):
        labeller = setphrase.Labeller(model, threshold=threshold)
        for name, sentences in sets.items():
            exact, link = evaluate(labeller, sentences)[:2]
            print(
                f"threshold {threshold}, {name}: exact P {exact.precision:.1f} "
                f"R {exact.recall:.1f} F1 {exact.f1:.1f} of {exact.gold}, link F1 {link.f1:.1f}"
            )


if __name__ == "__main__":
    main(*sys.argv[1:])
