"""The running text of a page's or a word processor's markup."""

import re
from typing import NamedTuple

from setphrase.core.errors import UnreadableFileError
from setphrase.corpus.reading.running_text import NOTHING, PARAGRAPH, SPACE, RunningText

# Old pages may leave thousands of elements open.
_DEEPEST = 100_000
_GAPS = {"blocks": PARAGRAPH, "preformatted": PARAGRAPH, "spaces": SPACE}
_NOTE_MARK = re.compile(r"[\s\d,*†\[\]()-]*+")


class Vocabulary(NamedTuple):
    """Names of elements, with spaces between them. Any other element is inline."""

    blocks: str
    skipped: str
    lines: str = ""
    spaces: str = ""
    hyphens: str = ""
    # These follow the text, so that they break no phrase.
    notes: str = ""
    # If any are given, only their characters are text.
    runs: str = ""
    preformatted: str = ""


class Flow:
    """A handler of markup. The `title` and `meta` of an HTML page become its fields."""

    def __init__(self, vocabulary: Vocabulary) -> None:
        self._roles = {n: role for role, own in vocabulary._asdict().items() for n in own.split()}
        self._has_runs = bool(vocabulary.runs)
        self.text, self._notes = RunningText(), RunningText()
        self.fields: dict[str, str] = {}
        self._stack: list[str] = []
        self._open = dict.fromkeys((*Vocabulary._fields, "title", "sup", ""), 0)

    def start(self, name: str, attributes: dict[str, str]) -> None:
        name = name.rpartition(":")[2]
        role = self._roles.get(name, name if name in ("title", "sup") else "")
        if attributes and not self._has_runs:
            if "hidden" in attributes or "pagebreak" in attributes.get("epub:type", ""):
                role = "skipped"
            elif name == "meta" and attributes.get("name", "").lower() in ("author", "date"):
                self.fields[attributes["name"].lower()] = attributes.get("content", "")
        if len(self._stack) > _DEEPEST:
            raise UnreadableFileError(f"has elements nested over the limit of {_DEEPEST:,} deep")
        self._stack.append(role)
        self._open[role] += 1
        if role and not self._open["skipped"]:
            self._target.gap(_GAPS.get(role, NOTHING))
            if role == "hyphens":
                self._target.add("-")
            elif role == "lines":
                self._target.end_line()

    @property
    def _target(self) -> RunningText:
        return self._notes if self._open["notes"] else self.text

    def end(self, name: str) -> None:
        if self._stack:
            role = self._stack.pop()
            if role and not self._open["skipped"]:
                self._target.gap(_GAPS.get(role, NOTHING))
            self._open[role] -= 1

    def data(self, text: str) -> None:
        if self._open["skipped"] or (self._has_runs and not self._open["runs"]):
            return
        if self._open["title"]:
            self.fields["title"] = self.fields.get("title", "") + text
        elif not (self._open["sup"] and _NOTE_MARK.fullmatch(text)):
            self._target.add(text, PARAGRAPH if self._open["preformatted"] else SPACE)

    def close(self) -> None:
        self.text.gap(PARAGRAPH)
        self.text.add(self._notes.take()[0], PARAGRAPH)
        self.text.gap(PARAGRAPH)
