"""How often `check` is right, and how often it raises an alarm: check.py CORPORA [SLIPS]"""

import re
import sys
from pathlib import Path

import setphrase


def corrected(slips: Path) -> str:
    """A slip is corrected if one suggestion makes the sentence the corrected one."""
    pairs = [line.split("\t") for line in slips.read_text().splitlines()]
    right = set()
    for row in setphrase.check([wrong for wrong, _ in pairs]).to_pylist():
        text, wanted = pairs[int(row["id"]) - 1]
        if text[: row["start"]] + row["suggestion"] + text[row["end"] :] == wanted:
            right.add(text)
    return f"{len(right) / len(pairs):.1%} of {len(pairs)} slips"


def main(corpora: str, slips: str = str(Path(__file__).parent / "labels/slips.tsv")) -> None:
    print("The right suggestion for", corrected(Path(slips)))
    # The thresholds were chosen on the files with odd numbers.
    files = Path(corpora).glob("brown/c[a-r][0-9][02468]")
    texts = [re.sub(r"/[^\s/]+(?!\S)", "", file.read_text()) for file in files]
    words = sum(len(re.findall(r"\w\S*", text)) for text in texts)
    print(f"{1000 * len(setphrase.check(texts)) / words:.2f} alarms in 1,000 of {words:,} words")


if __name__ == "__main__":
    main(*sys.argv[1:])
