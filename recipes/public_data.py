"""The public data behind the English model, read from nltk_data and a data folder."""

import html
import re
import sys
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from xml.etree import ElementTree

from setphrase.corpus.reading.annotated import AnnotatedSentence, Expression, read_annotated
from setphrase.corpus.tokens.tokeniser import tokenise_texts
from setphrase.models.identifier.lemmas import Lemmas


@dataclass
class PublicData:
    data: Path
    corpora: Path

    def annotated(self, name: str) -> list[AnnotatedSentence]:
        return read_annotated(self.data / name)

    def parseme(self) -> tuple[list[AnnotatedSentence], list[AnnotatedSentence]]:
        """The training part, and every fourth block of 50 sentences, which is held out."""
        parts: tuple[list[AnnotatedSentence], list[AnnotatedSentence]] = ([], [])
        for index, sentence in enumerate(self.annotated("parseme-en/train.cupt")):
            parts[index // 50 % 4 == 3].append(sentence)
        return parts

    def dev_sets(self) -> dict[str, list[AnnotatedSentence]]:
        return {
            "STREUSLE dev": self.annotated("streusle/dev.conllulex"),
            "DiMSUM tweets": self.annotated("dimsum-tweets/dev.tsv"),
            "PARSEME, held out": self.parseme()[1],
        }

    def _wordnet_lines(self, name: str) -> Iterator[str]:
        for line in (self.corpora / "wordnet" / name).read_text().splitlines():
            if not line.startswith(" "):
                yield line

    def _wordnet_entries(self, part: str) -> list[str]:
        return [line.split()[0] for line in self._wordnet_lines(f"index.{part}")]

    def wordnet_phrases(self, parts: tuple[str, ...] = ("noun", "verb", "adj", "adv")) -> list[str]:
        entries = {entry for part in parts for entry in self._wordnet_entries(part)}
        return sorted(entry.replace("_", " ") for entry in entries if re.search("[_-]", entry))

    def wordnet_examples(self) -> list[str]:
        return [
            example
            for part in ("verb", "adv", "adj", "noun")
            for line in self._wordnet_lines(f"data.{part}")
            for example in re.findall(r'"([^"]+)"', line.partition("|")[2])
        ]

    def wordnet_definitions(self) -> list[str]:
        return [
            line.partition("|")[2].partition('; "')[0].strip()
            for part in ("verb", "adv", "adj", "noun")
            for line in self._wordnet_lines(f"data.{part}")
        ]

    def wiktionary_idioms(self) -> list[str]:
        """Placeholders for objects are dropped, and "one's" is spelled out."""
        idioms = []
        for line in (self.data / "phrase-lists/wiktionary-idioms.txt").read_text().splitlines():
            idiom = re.sub(r" (?:someone|something|somebody)\b(?!')", "", line.strip('"'))
            for owner in ("my", "your", "his", "her", "our", "their"):
                idioms.append(re.sub(r"\b(?:some)?one's", owner, idiom))
        return sorted(set(idioms))

    @cached_property
    def lemmas(self) -> Lemmas:
        """Regular inflections of WordNet's words that the raw text uses, and its exceptions."""
        text = " ".join(text for texts in self.raw_text.values() for text in texts).lower()
        used = set(re.findall("[a-z]+", text))
        tables = []
        for part, endings in (("verb", ("s", "ed", "ing")), ("noun", ("s",))):
            known = {entry for entry in self._wordnet_entries(part) if entry.isalpha()}
            table = {
                form: lemma
                # The longer lemma wins: "hoped" is "hope", not "hop".
                for lemma in sorted(known, key=lambda word: (len(word), word))
                for ending in endings
                if len(lemma) > 2 and (form := _inflect(lemma, ending)) in used
            }
            for line in self._wordnet_lines(f"{part}.exc"):
                form, lemma = line.split()[:2]
                if form in used:
                    table[form] = lemma
            # "news" and "bed" are words of their own, unless annotated text says otherwise.
            tables.append({form: lemma for form, lemma in table.items() if form not in known})
        return Lemmas.learn(self.annotated("ewt/train.conllu"), Lemmas(*tables))

    def semcor(self) -> list[AnnotatedSentence]:
        """Running text in which WordNet's multiword entries are marked. Names are left unmarked."""
        sentences = []
        for path in sorted((self.corpora / "semcor").glob("brown[12]/tagfiles/*.xml")):
            for element in ElementTree.parse(path).iter("s"):
                words: list[str] = []
                expressions = []
                for unit in element:
                    parts = [part for part in re.split("_|(-)", unit.text or "") if part]
                    if len(parts) > 1 and unit.tag == "wf" and "pn" not in unit.attrib:
                        members = tuple(range(len(words), len(words) + len(parts)))
                        is_verb = unit.get("pos", "").startswith("VB")
                        expressions.append(Expression(members, "phrasal-verb" if is_verb else None))
                    words += parts
                if words:
                    sentences.append(AnnotatedSentence(words, expressions))
        return sentences

    def _files(self, pattern: str, encoding: str = "latin-1") -> list[str]:
        paths = sorted(self.corpora.glob(pattern))
        if not paths:
            sys.exit(f"Nothing matches {self.corpora / pattern}.")
        return [path.read_text(encoding) for path in paths]

    @cached_property
    def raw_text(self) -> dict[str, list[str]]:
        """Openly licensed English by genre. None of it is Reuters."""
        masc = self._files("masc_tagged/*/*.txt", "utf-8")
        return {
            "masc": [re.sub(r"_[^\s_]+(?=\s|$)", "", text).replace("\n", "\n\n") for text in masc],
            "products": [
                line.partition("##")[2]
                for text in self._files("product_reviews_[12]/*.txt")
                for line in text.splitlines()
                if "##" in line
            ],
            "pros-and-cons": [
                review
                for text in self._files("pros_cons/Integrated*.txt")
                for review in re.findall(">(.+)</", text)
            ],
            "films": self._files("movie_reviews/*/*.txt"),
            "speeches": self._files("state_union/*.txt") + self._files("inaugural/*.txt"),
            "fiction": [
                text
                for author in ("austen", "bryant", "burgess", "carroll", "chesterton", "edgeworth")
                for text in self._files(f"gutenberg/{author}-*.txt")
            ],
            "framenet": sorted(
                {
                    html.unescape(sentence).replace("`", '"')
                    for path in self.corpora.glob("framenet_v17/lu/*.xml")
                    for sentence in re.findall("<text>([^<]+)", path.read_text("utf-8"))
                }
            ),
            "examples": self.wordnet_examples(),
            "definitions": self.wordnet_definitions(),
        }

    def raw_sentences(self, genre: str) -> list[list[str]]:
        return tokenise_texts(self.raw_text[genre], "en").sentences()


def _inflect(lemma: str, ending: str) -> str:
    if ending != "ing" and re.search("[^aeiou]y$", lemma):
        return lemma[:-1] + ("ies" if ending == "s" else "ied")
    if ending == "s":
        return lemma + ("es" if re.search("(?:[sxz]|[cs]h)$", lemma) else "s")
    keeps_e = ending == "ing" and lemma.endswith("ee")
    return (lemma if keeps_e else lemma.removesuffix("e")) + ending
