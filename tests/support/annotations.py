"""A small annotated corpus, made from templates. Members are marked `word/number[:CATEGORY]`."""

import random

TEMPLATES = [
    "{who} gave/1:VPC.full the {what} up/1 .",
    "{who} gave/1:VPC.full up/1 again .",
    "{who} gave the {what} to us .",
    "{who} kept the red/1:compound tape/1 and the {what} .",
    "of/1:fixed course/1 {who} kept the red {what} .",
    "{who} took/1:VID the {what} into/1 account/1 .",
    "{who} took the {what} up the hill .",
]
TAGS = {"gave": "VERB", "took": "VERB", "kept": "VERB", "the": "DET", ".": "PUNCT", "up": "ADP"}
LEMMAS = {"gave": "give", "took": "take", "kept": "keep"}


def write_cupt(path, count, seed):
    rng, lines = random.Random(seed), []
    for _ in range(count):
        who, what = rng.choice(["we", "they", "she"]), rng.choice(["plan", "box", "idea", "cost"])
        tokens = [
            t.partition("/") for t in rng.choice(TEMPLATES).format(who=who, what=what).split()
        ]
        verb = next(at for at, (word, _, _) in enumerate(tokens, 1) if word in LEMMAS)
        for at, (word, _, code) in enumerate(tokens, 1):
            columns = [at, word, LEMMAS.get(word, word), TAGS.get(word, "NOUN"), "_", "_"]
            columns += [0 if at == verb else verb, "dep", "_", "_", code or "*"]
            lines.append("\t".join(map(str, columns)))
        lines.append("")
    path.write_text("\n".join(lines) + "\n")
    return path
