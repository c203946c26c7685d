"""XML, and markup that only looks like it, as calls to a handler. Nothing is fetched."""

import html
import re
from collections.abc import Iterator
from html.entities import html5
from typing import IO, Any, Protocol
from xml.parsers import expat

from setphrase.core.errors import UnreadableFileError
from setphrase.corpus.reading.sniffing import TAG

BLOCK = 2**18
MAX_DEPTH = 1000
MAX_TAG_SIZE = 2**24
_ATTRIBUTE = re.compile(r"""(?<![\w:.-])([\w:.-]++)\s*=\s*(?:"([^"]*)"|'([^']*)'|([^\s"']+))""")
_LOOSE = re.compile(
    rf"<!--.{{0,9999}}?-->|<!\[CDATA\[|\]\]>|<[?!][^<>]*+>|{TAG.pattern}", re.DOTALL
)


class Handler(Protocol):
    def start(self, name: str, attributes: dict[str, str]) -> None: ...
    def end(self, name: str) -> None: ...
    def data(self, text: str) -> None: ...


class MalformedError(UnreadableFileError):
    def __init__(self, error: expat.ExpatError) -> None:
        reason = expat.ErrorString(error.code)
        super().__init__(f"is not well-formed XML at line {error.lineno}: {reason}")
        self.has_several_roots = reason == expat.errors.XML_ERROR_JUNK_AFTER_DOC_ELEMENT
        self.is_too_large = "amplification" in reason


def too_deep() -> UnreadableFileError:
    return UnreadableFileError(f"has elements nested over the limit of {MAX_DEPTH:,} deep")


class XmlParser:
    """Expat reads no other file, and limits what entities may expand to."""

    def __init__(self, handler: Handler) -> None:
        self._parser = parser = expat.ParserCreate()
        self._handler, self._size = handler, 0
        # The entities whose text is in other files.
        self.unread: dict[str, int] = {}
        parser.buffer_text, parser.buffer_size = True, BLOCK
        # So that an entity which only a missing DTD defines is no error.
        parser.UseForeignDTD(True)
        parser.StartElementHandler, parser.EndElementHandler = handler.start, handler.end
        parser.CharacterDataHandler = handler.data
        parser.SkippedEntityHandler = lambda name, is_dtd: is_dtd or self._entity(name)
        parser.ExternalEntityRefHandler = lambda name, *_: self._entity(name) if name else 1

    def _entity(self, name: str) -> int:
        if (text := html5.get(f"{name};")) is None:
            self.unread.setdefault(name.split("\f")[-1], self.line)
        self._handler.data(text or " ")
        return 1

    @property
    def line(self) -> int:
        return self._parser.CurrentLineNumber

    def feed(self, stream: IO[Any]) -> Iterator[None]:
        """Pauses after each block."""
        try:
            while block := stream.read(BLOCK):
                self._parser.Parse(block)
                self._size += len(block)
                if self._size - self._parser.CurrentByteIndex > MAX_TAG_SIZE:
                    raise UnreadableFileError(
                        f"has a tag or comment over the limit of {MAX_TAG_SIZE >> 20} MiB"
                    )
                yield
            self._parser.Parse(b"", True)
        except expat.ExpatError as error:
            raise MalformedError(error) from error
        except (LookupError, ValueError) as error:
            raise UnreadableFileError(f"can't be read: {error}") from error
        yield

    def parse(self, stream: IO[Any]) -> None:
        for _ in self.feed(stream):
            pass


class Nesting:
    """A handler that only checks the depth."""

    depth = 0

    def start(self, name: str, attributes: dict[str, str]) -> None:
        self.depth += 1
        if self.depth > MAX_DEPTH:
            raise too_deep()

    def end(self, name: str) -> None:
        self.depth -= 1

    def data(self, text: str) -> None:
        pass


def unescaped(text: str) -> str:
    # int() refuses a very long number.
    return html.unescape(re.sub(r"&#(?=\d{9})", "&amp;#", text)) if "&" in text else text


class LooseParser:
    """For SGML and the like. An element ends at the next of its name, or with the one around it."""

    def __init__(self, handler: Handler) -> None:
        self._handler = handler
        self._open: dict[str, None] = {}

    def parse(self, text: str) -> None:
        """A part that ends between tags."""
        done = 0
        for match in _LOOSE.finditer(text):
            if done < match.start():
                self._handler.data(unescaped(text[done : match.start()]))
            done = match.end()
            if match[2]:
                self._tag(match)
        if done < len(text):
            self._handler.data(unescaped(text[done:]))

    def _tag(self, match: re.Match[str]) -> None:
        name = match[2].lower()
        while name in self._open:
            self._handler.end(self._open.popitem()[0])
        if not match[1]:
            pairs = _ATTRIBUTE.findall(match[3].removesuffix("/"))
            self._handler.start(name, {key: unescaped("".join(own)) for key, *own in pairs})
            if match[0].endswith("/>"):
                self._handler.end(name)
            else:
                self._open[name] = None

    def close(self) -> None:
        while self._open:
            self._handler.end(self._open.popitem()[0])
