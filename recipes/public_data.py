"""The public data behind the English model, read from nltk_data and a data folder."""

import gzip
import html
import re
import sys
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cache, cached_property
from itertools import pairwise
from pathlib import Path

import numpy as np
import orjson
from magpie import IdiomUse, read_rows, read_uses

from setphrase.core.arrays import Ints
from setphrase.corpus.kinds import VERBAL_KINDS
from setphrase.corpus.morphology import Lemmas
from setphrase.corpus.patterns import wordings_of
from setphrase.corpus.reading.annotated import AnnotatedSentence, Expression, read_annotated
from setphrase.corpus.syntax import POS_IDS
from setphrase.corpus.tokens.tokeniser import tokenise_texts
from setphrase.models.identifier.training.lemmas import learn_lemmas
from setphrase.models.identifier.training.phrasicon_files import (
    PhrasiconEntry,
    commonest_tags,
    read_phrasicon,
)

# In raw-english/, as JSON Lines. Its meetings are for evaluation only.
MODERN_GENRES = (
    "magazine",
    "academic",
    "government",
    "travel",
    "podcasts",
    "textbooks",
    "dialogues",
)
GENRES = (
    *("ewt", "masc", "products", "pros-and-cons", "films", "speeches", "fiction", "framenet"),
    *("examples", "definitions", *MODERN_GENRES),
)
_MOSTLY_PAST = ("ground", "wound", "spat", "bit", "bore", "smelt")


@dataclass(frozen=True)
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

    def _labelled_sentences(self, name: str) -> Iterator[tuple[dict[str, str], list[str], Ints]]:
        """Each row of a file of labels, its sentence's words, and where they start in it."""
        rows = read_rows(Path(__file__).with_name("labels") / name)
        texts = [
            self.documents(row["genre"])[int(row["document"])][int(row["start"]) : int(row["end"])]
            for row in rows
        ]
        tokens = tokenise_texts(texts, "en")
        bounds = pairwise(tokens.sentence_offsets[tokens.document_offsets])
        for row, (first, last) in zip(rows, bounds, strict=True):
            words = [tokens.forms[form] for form in tokens.form_ids[first:last].tolist()]
            yield row, words, tokens.starts[first:last]

    @cache  # noqa: B019
    def model_labelled(self, part: str) -> list[AnnotatedSentence]:
        """Sentences of the raw text that a language model labelled. See docs/model-card.md."""
        sentences = []
        for row, words, starts in self._labelled_sentences(f"{part}.tsv"):
            expressions = []
            for kind, _, parts in (mark.partition(":") for mark in row["expressions"].split()):
                ranges = [[*map(int, part.split("-"))] for part in parts.split("+")]
                inside = sum((start <= starts) & (starts < end) for start, end in ranges)
                expressions.append(Expression(tuple(np.flatnonzero(inside).tolist()), kind))
            sentences.append(AnnotatedSentence(words, [e for e in expressions if e.members[1:]]))
        return sentences

    def model_written(self) -> list[AnnotatedSentence]:
        """Reviews and posts that a language model both wrote and labelled."""
        sentences = []
        for row in read_rows(Path(__file__).with_name("labels") / "written.tsv"):
            marks = (mark.split(":") for mark in row["expressions"].split())
            own = [Expression(tuple(map(int, at.split("+"))), kind) for kind, at in marks]
            sentences.append(AnnotatedSentence(row["words"].split(), own))
        return [sentence for sentence in sentences if not self.is_held_out(sentence.words)]

    @cache  # noqa: B019
    def judged_uses(self) -> list[IdiomUse]:
        """Matches of the phrasicon's entries in the raw text, which a language model judged."""
        uses = []
        for row, words, starts in self._labelled_sentences("uses.tsv"):
            members = np.flatnonzero(np.isin(starts, [*map(int, row["anchors"].split())])).tolist()
            if members and not self.is_held_out(words):
                uses.append(IdiomUse(words, tuple(members), row["phrase"], row["is_use"] == "1"))
        return uses

    @cached_property
    def _held_out(self) -> set[str]:
        sets = [*self.dev_sets().values(), self.annotated("ewt/dev.conllu")]
        sets += [self.idiom_uses("dev"), self.idiom_uses("dev-unseen")]
        return {_letters(sentence.words) for sentences in sets for sentence in sentences}

    def is_held_out(self, words: list[str]) -> bool:
        return _letters(words) in self._held_out

    def idiom_uses(self, part: str) -> list[IdiomUse]:
        return read_uses(self.data / f"magpie/{part}.tsv")

    def dev_sets(self) -> dict[str, list[AnnotatedSentence]]:
        return {
            "STREUSLE dev": self.annotated("streusle/dev.conllulex"),
            "model-labelled dev": self.model_labelled("dev"),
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

    def phrase_list(self, name: str) -> list[str]:
        lines = (self.data / "phrase-lists" / name).read_text().splitlines()
        return [line.split("\t")[0].strip('"').replace("_", " ") for line in lines]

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

    @cached_property
    def phrasicon(self) -> list[PhrasiconEntry]:
        return read_phrasicon(Path(__file__).with_name("phrasicon"))

    @cached_property
    def word_tags(self) -> dict[str, int]:
        """EWT's, and for other words whatever WordNet has besides a noun."""
        tags = {
            word: POS_IDS[tag]
            for part, tag in (("verb", "VERB"), ("adv", "ADV"), ("adj", "ADJ"))
            for word in {*self._wordnet_entries(part)} - {*self._wordnet_entries("noun")}
            if word in self._used_words
        }
        verbs = dict.fromkeys(self.lemmas.verbs.keys() - self.lemmas.nouns.keys(), POS_IDS["VERB"])
        ewt = self.annotated("ewt/train.conllu")
        seen = {word.lower() for sentence in ewt for word in sentence.words}
        return {
            w: tag for w, tag in sorted((verbs | tags).items()) if w not in seen
        } | commonest_tags(ewt)

    @cached_property
    def _used_words(self) -> set[str]:
        texts = (text for genre in GENRES for text in self.documents(genre))
        return {word for text in texts for word in re.findall("[a-z]+", text.lower())}

    @cached_property
    def lemmas(self) -> Lemmas:
        """The inflections of WordNet's words that the raw text uses, and all of the phrasicon's."""
        wordings = [(w.split(), e.kind) for e in self.phrasicon for w in wordings_of(e.pattern)]
        ours = {
            "verb": {w[w[0] == "not"] for w, kind in wordings if kind in VERBAL_KINDS and w[1:]},
            "noun": {w[-1] for w, kind in wordings if kind in ("compound", "light-verb")},
        }
        tables = []
        for part, endings in (("verb", ("s", "ed", "ing")), ("noun", ("s",))):
            known = {entry for entry in self._wordnet_entries(part) if entry.isalpha()}
            known |= {w[0] for w, kind in wordings if (part, kind) == ("verb", "phrasal-verb")}
            own = ours[part] & known
            # Ours win, and then the longer lemma: "hoped" is "hope", not "hop".
            lemmas = sorted(known, key=lambda word: (word in own, len(word), word))
            pairs = [(_inflect(w, ending), w) for w in lemmas for ending in endings if len(w) > 2]
            pairs += [tuple(line.split()[:2]) for line in self._wordnet_lines(f"{part}.exc")]
            # "news" and "bed" are words of their own, unless annotated text says otherwise.
            tables.append(
                {
                    form: lemma
                    for form, lemma in pairs
                    if (form in self._used_words or lemma in own)
                    and (form not in known or form in _MOSTLY_PAST)
                }
            )
        tables[1] = {form: lemma for form, lemma in tables[1].items() if form not in _MOSTLY_PAST}
        return learn_lemmas(self.annotated("ewt/train.conllu"), Lemmas(*tables))

    def _files(self, pattern: str, encoding: str = "latin-1") -> list[str]:
        paths = sorted(self.corpora.glob(pattern))
        if not paths:
            sys.exit(f"Nothing matches {self.corpora / pattern}.")
        return [path.read_text(encoding) for path in paths]

    @cache  # noqa: B019
    def documents(self, genre: str) -> list[str]:
        """Openly licensed English. None of it is Reuters."""
        match genre:
            case "ewt":
                return [" ".join(sentence.words) for sentence in self.annotated("ewt/train.conllu")]
            case "masc":
                texts = self._files("masc_tagged/*/*.txt", "utf-8")
                return [re.sub(r"_[^\s_]+(?=\s|$)", "", t).replace("\n", "\n\n") for t in texts]
            case "products":
                lines = "\n".join(self._files("product_reviews_[12]/*.txt")).splitlines()
                return [line.partition("##")[2] for line in lines if "##" in line]
            case "pros-and-cons":
                return re.findall(">(.+)</", "\n".join(self._files("pros_cons/Integrated*.txt")))
            case "films":
                return self._files("movie_reviews/*/*.txt")
            case "speeches":
                return self._files("state_union/*.txt") + self._files("inaugural/*.txt")
            case "fiction":
                authors = ("austen", "bryant", "burgess", "carroll", "chesterton", "edgeworth")
                return [text for name in authors for text in self._files(f"gutenberg/{name}-*.txt")]
            case "framenet":
                files = (f.read_text("utf-8") for f in self.corpora.glob("framenet_v17/lu/*.xml"))
                found = {text for file in files for text in re.findall("<text>([^<]+)", file)}
                return sorted({html.unescape(text).replace("`", '"') for text in found})
            case "examples":
                return self.wordnet_examples()
            case "definitions":
                return self.wordnet_definitions()
        with gzip.open(self.data / f"raw-english/{genre}.jsonl.gz") as file:
            return [orjson.loads(line)["text"] for line in file]


def _letters(words: list[str]) -> str:
    return re.sub("[^a-z]+", "", "".join(words).lower())


def _inflect(lemma: str, ending: str) -> str:
    if ending != "ing" and re.search("[^aeiou]y$", lemma):
        return lemma[:-1] + ("ies" if ending == "s" else "ied")
    if ending == "s":
        return lemma + ("es" if re.search("(?:[sxz]|[cs]h)$", lemma) else "s")
    keeps_e = ending == "ing" and lemma.endswith("ee")
    return (lemma if keeps_e else lemma.removesuffix("e")) + ending
