"""Made-up text in which only what a test plants is formulaic."""

import random


class Filler:
    """Words that seldom recur, so that every context is different."""

    def __init__(self, seed=0):
        self._random = random.Random(seed)

    def word(self):
        choose = self._random.choice
        return "".join(choose("bdfgklmprstvz") + choose("aeiou") for _ in range(3))

    def __call__(self, words=4):
        return " ".join(self.word() for _ in range(words))

    def around(self, phrase, times=1):
        return [f"{self()} {phrase} {self()}." for _ in range(times)]


def rows_by_phrase(table):
    return {row["phrase"]: row for row in table.to_pylist()}
