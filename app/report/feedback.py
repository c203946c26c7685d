"""A page to hand back to a writer, with each near miss marked and its usual wording beside it."""

from collections.abc import Sequence
from html import escape

from setphrase.corpus.documents import Document
from setphrase.models.identifier.near_misses import NearMiss

HEADER = """<!doctype html>
<html lang="en">
<meta charset="utf-8">
<meta name="viewport" content="width=device-width">
<title>Expressions to look at again</title>
<style>
body { font: 17px/1.9 Georgia, serif; max-width: 44em; margin: 2em auto; padding: 0 1em }
h2, footer { font: 13px sans-serif; color: #555 }
p { white-space: pre-wrap }
mark { background: #fde8d7; text-decoration: underline wavy #d55e00 }
ins { font: 14px sans-serif; color: #006b4e; text-decoration: none }
section + section { break-before: page }
</style>
"""


def annotated(document: Document, misses: Sequence[NearMiss]) -> str:
    pieces, done = [], 0
    for miss in misses:
        if miss.start >= done:
            pieces.append(escape(document.text[done : miss.start]))
            pieces.append(f'<mark title="{miss.problem}">{escape(miss.found)}</mark>')
            pieces.append(f" <ins>[{escape(miss.suggestion)}]</ins>")
            done = miss.end
    body = "".join(pieces) + escape(document.text[done:])
    note = "The usual wording follows each mark. A program chose it, and can be wrong."
    footer = note if misses else "No near miss was found."
    name = escape(document.id or "")
    return f"<section><h2>{name}</h2><p>{body}</p><footer>{footer}</footer></section>\n"
