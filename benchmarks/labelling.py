"""Times `setphrase label` beside spaCy's tagger and parser: labelling.py FILE.txt LEXICON

FILE has a document a line. Needs spaCy's en_core_web_sm, and Linux's taskset.
"""

import argparse
import subprocess
from pathlib import Path

from timing import PEERS, SETPHRASE, compare

from setphrase.corpus.tokens.tokeniser import tokenise_texts


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("file", type=Path)
    parser.add_argument("lexicon", type=Path, help="a long list of phrases")
    parser.add_argument("--runs", type=int, default=3)
    arguments = parser.parse_args()
    print(len(tokenise_texts([arguments.file.read_text()], "en").form_ids), "tokens")
    one_core = ["taskset", "-c", "0"]
    label = [*SETPHRASE, "label", arguments.file, "--lines", "--format", "jsonl"]
    peer = [*PEERS, "spacy", arguments.file]
    # Compiles the kernels.
    subprocess.run([*SETPHRASE, "label", "--text", "Of course."], check=True, capture_output=True)
    commands = {
        "setphrase, one core": one_core + label,
        "spaCy, one core": one_core + peer,
        "setphrase, all cores": label,
        "one core, with --lexicon": [*one_core, *label, "--lexicon", arguments.lexicon],
    }
    compare(commands, arguments.runs)


if __name__ == "__main__":
    main()
