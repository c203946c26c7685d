"""How often a bundle's classes are those of a model-labelled sample."""

from pathlib import Path

from setphrase.analysis.bundle_classes import classes_of

if __name__ == "__main__":
    lines = (Path(__file__).parent / "labels/bundles.tsv").read_text().splitlines()[1:]
    rows = [line.split("\t") for line in lines]
    for at, name in enumerate(("structure", "function")):
        same = sum((classes_of(phrase)[at] or "") == labels[at] for phrase, *labels in rows)
        print(f"{name}: {same / len(rows):.1%} of {len(rows)}")
