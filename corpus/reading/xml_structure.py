"""What the elements of a corpus's markup mean: documents, fields, sentences and tokens.

The names are those of TEI, the BNC, vertical files and their like, in lower case. An element of any
other name is inline if the file has it beside text, and otherwise a block.
"""

import re
from typing import NamedTuple

from setphrase.core.errors import UnreadableFileError
from setphrase.corpus.reading.running_text import LINE, PARAGRAPH, SPACE, Draft, RunningText
from setphrase.corpus.reading.sniffing import TAG
from setphrase.corpus.reading.tag_sets import UNIVERSAL_TAGS
from setphrase.corpus.reading.xml_events import MAX_DEPTH, too_deep

_NAMES = {
    "document": "tei tei.2 doc document text article essay post bncdoc",
    "turn": "u sp speech turn utterance",
    "paragraph": "p para paragraph head title headline ab item cell stage stagedir lg trailer li",
    "sentence": "s sentence sent",
    "line": "l line lb br pb cb",
    "token": "w wf word token tok c pc punc punct",
    "inline": "hi emph em b i strong span a sup sub name persname placename orgname rs q quote "
    "said foreign term ref seg mw add unclear supplied corr reg expan lem sic orig abbr num phr "
    "cl g milestone anchor ptr pause vocal",
    "choice": "choice app",
    "note": "note footnote fn",
    "speaker": "speaker",
    "header": "teiheader cesheader header meta metadata",
    "unread": "del fw figdesc desc formula math script style binaryobject facsimile standoff",
}
_ROLES = {name: role for role, names in _NAMES.items() for name in names.split()}
_CORRECTED = ("sic", "orig", "abbr", "rdg")
_FIELDS = ("id", "docno", "author", "date", "year", "url", "genre", "level", "source")
# Attributes that tell nothing of the text, and those that only number it.
_IGNORED = re.compile(r"xmlns|xsi:|xml:(?:space|base)|(?:rend|rendition|style|decls|facs)$")
_NUMBERS = re.compile(r"(?:xml:)?id|n|\w*num")
_SPEAKERS, _LEMMAS = ("who", "speaker"), ("lemma", "hw", "lem", "base")
_TAGS = ("xpos", "c5", "tag", "pos", "ctag", "type", "msd", "ana", "upos")
_BESIDE_TEXT = re.compile(r"[^\s>]\s{0,99}<([\w:.-]+)|</([\w:.-]+)>\s{0,99}[^\s<]")
_MAX_FIELDS, _MAX_FIELD_SIZE, _MAX_HELD = 1000, 10_000, 10_000


def _local(name: str) -> str:
    return name.rpartition(":")[2].lower()


class _Element(NamedTuple):
    name: str
    role: str
    attributes: dict[str, str]
    # Whether it lies in the text, and in a paragraph of that.
    is_read: bool
    is_in_paragraph: bool
    # Its documents' fields, the same object as its parent's unless it begins a document.
    fields: dict[str, str]
    # Where its characters go, if not into the text.
    held: list[str] | None
    # How many documents came before it and, outside the text, the fields that it found.
    before: int = 0
    found: dict[str, str] | None = None


class Structure:
    """A handler of markup that makes documents.

    sample: the file's beginning. If that has an element for the text, all else is fields.
    """

    def __init__(self, text_field: str, sample: str = "") -> None:
        self.text = RunningText()
        names = {_local(name) for _, name, _ in TAG.findall(sample)}
        wanted = _local(text_field)
        bodies = [name for name in (wanted, "text", "body", "content") if name in names]
        self._body = bodies[0] if bodies else None
        self._inline = {_local(a or b) for a, b in _BESIDE_TEXT.findall(sample)}
        self._roles = dict.fromkeys(self._inline, "inline") | _ROLES
        self._roles |= {name: "header" for name in _FIELDS if name not in self._inline}
        self._stack = [_Element("", "block", {}, not bodies, False, {}, None)]
        self._drafts: list[Draft] = []
        self._people: dict[str, dict[str, str]] = {}
        self._notes: list[str] = []
        # Of the fields that were elements: those since the last text.
        self._recent: set[str] = set()
        self._count = 0
        self._has_plain_text = self._may_glue = False

    def start(self, name: str, attributes: dict[str, str]) -> None:
        parent, name = self._stack[-1], _local(name)
        role = self._roles.get(name) or ("inline" if parent.is_in_paragraph else "block")
        is_read, fields, held = parent.is_read, parent.fields, parent.held
        if len(self._stack) > MAX_DEPTH:
            raise too_deep()
        if parent.role == "unread" or (parent.role == "choice" and name in _CORRECTED):
            role, held = "unread", []
        elif name == self._body and not is_read and parent.role != "header":
            role, is_read, held = "document", True, None
            self._recent.clear()
        elif role == "unread":
            held = []
        elif parent.role == "header" or (role == "header" and not parent.is_in_paragraph):
            role, is_read, held = "header", False, []
            if name == "person":
                self._people[attributes.get("xml:id") or attributes.get("id", "")] = (fields := {})
                fields |= self._own(attributes)
        elif not is_read:
            role, held = "document" if role == "document" or attributes else "outside", []
        elif held is not None:
            role = "inline"
            held.append(" " if self._roles.get(name) in ("paragraph", "line", "token") else "")
        elif name == "mw" and attributes.get("pos") and "mw" not in self._inline | {"c5"}:
            role, held = "token", []
        elif role in ("token", "note", "speaker") or (name == "t" and "word" in attributes):
            role, held = "token" if name == "t" else role, []
        elif role == "line":
            self.text.glue() if attributes.get("break") == "no" else self.text.gap(LINE)
        elif name == "g" and not attributes:
            self.text.glue()
        elif role == "header":
            role = "inline"
        elif role not in ("inline", "choice"):
            self._break()
            self.text.has_sentences |= role == "sentence"
        if role in ("document", "turn") or (attributes and self._divides(role, attributes)):
            self._finish()
            fields = self._inherited(name, attributes)
        is_inside = (
            parent.is_in_paragraph or role in ("paragraph", "sentence") or name in ("l", "line")
        )
        found = dict(fields) if role == "outside" else None
        own = is_read, is_inside, fields, held, self._count, found
        self._stack.append(_Element(name, role, attributes, *own))

    def _divides(self, role: str, attributes: dict[str, str]) -> bool:
        if role in ("paragraph", "sentence"):
            return any(name in attributes for name in _SPEAKERS)
        return role == "block" and any(
            not _IGNORED.match(name) and not _NUMBERS.fullmatch(name) for name in attributes
        )

    def _own(self, attributes: dict[str, str]) -> dict[str, str]:
        own = {}
        for name, value in attributes.items():
            if name in _SPEAKERS:
                own["speaker"] = value = value.removeprefix("#")
                own |= {k: v for k, v in self._people.get(value, {}).items() if k != "id"}
            elif not _IGNORED.match(name):
                own[name.removeprefix("xml:")] = value[:_MAX_FIELD_SIZE]
        return own

    def _inherited(self, name: str, attributes: dict[str, str]) -> dict[str, str]:
        """A field that an inner element has too is kept under its own element's name: `text.id`."""
        fields = dict(self._stack[-1].fields)
        own = self._own(attributes)
        for key in fields.keys() & {*own, "id"}:
            if key != "id" or "id" in own or self._stack[-1].is_read or len(self._stack) == 2:
                value = fields.pop(key)
                outer = next(e.name for e in self._stack if e.fields.get(key) == value)
                fields[f"{outer or 'file'}.{key}"] = value
        if len(fields) + len(own) > _MAX_FIELDS:
            raise UnreadableFileError(f"has a document over the limit of {_MAX_FIELDS:,} fields")
        return fields | own

    def data(self, text: str) -> None:
        element = self._stack[-1]
        if element.held is not None:
            if len(element.held) < _MAX_HELD:
                element.held.append(text)
        elif not element.is_read:
            pass
        elif text.isspace():
            self.text.gap(SPACE)
            self._may_glue = False
        else:
            self.text.add(text, LINE if element.is_in_paragraph else PARAGRAPH)
            self._has_plain_text, self._may_glue = True, False

    def end(self, name: str) -> None:
        element, parent = self._stack[-1], self._stack[-2]
        role = element.role
        if role == "token":
            self._token(element)
        elif role == "line":
            self.text.gap(LINE)
        elif role == "note":
            self._notes.append("".join(element.held or ()))
        elif role == "speaker":
            self._finish()
            self._stack[-2].fields["speaker"] = "".join(element.held or ()).strip().rstrip(".:")
        elif element.found is not None and self._count > element.before:
            # It was a record, whose fields are not the next one's.
            element.fields.clear()
            element.fields.update(element.found)
            self._recent.clear()
        elif not element.is_read and role != "unread":
            self._field(element, parent)
        elif role not in ("inline", "choice", "unread"):
            self._break()
        if element.fields is not parent.fields and role != "header":
            self._finish()
        self._stack.pop()

    def _token(self, element: _Element) -> None:
        attributes, written = element.attributes, "".join(element.held or ())
        stated = "" if self._has_plain_text else attributes.get("word", attributes.get("form", ""))
        if not (form := " ".join(written.split()) or stated):
            self.text.gap(SPACE)
            return
        tags = [" ".join(attributes[name].split()) for name in _TAGS if name in attributes]
        lemma = next((attributes[name] for name in _LEMMAS if name in attributes), "")
        if is_joining := self._may_glue and form == "-" and written[:1] == form:
            self.text.glue()
        self.text.token(
            form.replace("_", " ").strip() or form if element.name == "wf" else form,
            (tags[0].removeprefix("#") if tags else "") or "_",
            " ".join(lemma.split()) or "_",
            next((tag for tag in tags if tag in UNIVERSAL_TAGS), "_"),
        )
        self._may_glue = not written[-1:].isspace()
        if is_joining and self._may_glue:
            self.text.glue()

    def _field(self, element: _Element, parent: _Element) -> None:
        """Of several of one name, the first stands."""
        attributes = element.attributes
        value = "".join(element.held or ()).strip()[:_MAX_FIELD_SIZE]
        value = attributes.get("when") or value or attributes.get("value", "")
        name = attributes.get("name", element.name) if element.name == "meta" else element.name
        if not value or name == "p" or len(parent.fields) >= _MAX_FIELDS:
            return
        is_personal = any(outer.name == "person" for outer in self._stack)
        if is_personal or name not in self._recent:
            parent.fields[name] = value
            self._recent |= set() if is_personal else {name}
        # A record's fields may follow its text.
        if self._drafts and self._count == parent.before + 1 and len(self._stack) > 3:
            self._drafts[-1][1].setdefault(name, value)

    def _break(self) -> None:
        """Notes follow their paragraph, so that they break no phrase."""
        self.text.gap(PARAGRAPH)
        for note in self._notes:
            self.text.add(note)
            self.text.gap(PARAGRAPH)
        self._notes.clear()
        self._may_glue = False

    def _finish(self) -> None:
        self._break()
        self._has_plain_text = False
        if self.text.size:
            self._drafts.append((self.text.take(), dict(self._stack[-1].fields)))
            self._count += 1

    def drafts(self, *, is_last: bool = False) -> list[Draft]:
        """The documents that are complete. The newest may yet gain a field."""
        if is_last:
            self._finish()
        done = self._drafts[: None if is_last else -1]
        del self._drafts[: len(done)]
        return done
