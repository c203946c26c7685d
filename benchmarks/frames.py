"""How many of FECFeval's frames the shipped model covers: python benchmarks/frames.py FILE.tsv...

A row is a function, a frame, a sentence and an id.
"""

import sys
from pathlib import Path

import setphrase


def main(paths: list[str]) -> None:
    frames = covered = letters = marked = 0
    for line in (line for path in paths for line in Path(path).read_text().splitlines()):
        _, frame, sentence, _ = line.split("\t")
        spans = [
            {at for part in span["parts"] for at in range(*part)}
            for span in setphrase.label(sentence)["spans"]
        ]
        letters += sum(map(str.isalpha, sentence))
        marked += sum(sentence[at].isalpha() for at in set().union(*spans))
        start = sentence.lower().find(frame.lower())
        if len(frame.split()) >= 3 and start >= 0:
            frames += 1
            covered += any(span >= set(range(start, start + len(frame))) for span in spans)
    print(f"{covered / frames:.1%} of {frames} frames lie whole within one span")
    print(f"{marked / letters:.1%} of letters lie within any span")


if __name__ == "__main__":
    main(sys.argv[1:])
