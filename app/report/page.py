"""The one page of the explorer and the report. It holds its script and style."""

import base64
import gzip
import hashlib
import html
from collections.abc import Iterable
from importlib.resources import files
from string import Template
from typing import Any

import orjson

from setphrase.corpus.kinds import HIDDEN_KINDS, kinds_with
from setphrase.report.highlight import colour_of

# They are joined into one module, so each sees the names of the others.
_SCRIPTS = (
    *("dom", "route", "answers", "offline", "commands", "columns", "controls", "table", "plots"),
    *("marks", "curation", "concordance", "evidence", "lists", "compare", "search", "documents"),
    *("map", "main"),
)


def _asset(name: str) -> str:
    return (files("setphrase.report") / "assets" / name).read_text("utf-8")


def _policy(script: str, style: str, connect: str) -> str:
    """Only this script and this style take effect, and no string can become markup."""
    digests = (hashlib.sha256(text.encode()).digest() for text in (script, style))
    script, style = (f"'sha256-{base64.b64encode(digest).decode()}'" for digest in digests)
    return (
        f"default-src 'none'; script-src {script}; style-src {style}; connect-src {connect}; "
        "img-src data:; base-uri 'none'; form-action 'none'; require-trusted-types-for 'script'"
    )


def _filled(script: str, connect: str, title: str, body: str) -> tuple[str, str]:
    policy = _policy(script, style := _asset("page.css"), connect)
    parts = {"script": script, "style": style, "policy": policy, "body": body}
    return Template(_asset("page.html")).substitute(parts, title=html.escape(title)), policy


def render_page(data: dict[str, Any] | None = None) -> tuple[str, str]:
    """The page and its content policy. Without data, it asks the explorer's server."""
    script = "\n".join(_asset(f"{name}.js") for name in _SCRIPTS)
    if data is None:
        return _filled(script, "'self'", "setphrase", "")
    packed = base64.b64encode(gzip.compress(orjson.dumps(data), 3, mtime=0)).decode()
    body = f'<script id="data" type="application/gzip">{packed}</script>'
    return _filled(script, "'none'", data["status"]["title"], body)


def render_refusal() -> tuple[str, str]:
    """For a request without the token."""
    body = (
        '<main class="splash"><h1>This link is out of date</h1>'
        "<p>Open the one that <code>setphrase explore</code> printed. "
        "Your bookmarks then work again.</p></main>"
    )
    return _filled(_asset("refusal.js"), "'none'", "setphrase", body)


def kinds_for(own: Iterable[str | None]) -> list[dict[str, Any]]:
    """Ours, and those of a lexicon."""
    return [
        {"name": kind, "colour": colour_of(kind), "hidden": kind in HIDDEN_KINDS}
        for kind in kinds_with(own)
    ]
