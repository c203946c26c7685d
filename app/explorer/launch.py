"""Starts the explorer, and scans its corpus if it must."""

import glob
import os
import re
import secrets
import socket
import threading
import webbrowser
from contextlib import suppress
from pathlib import Path
from typing import Any, Self

import uvicorn

from setphrase.api.arguments import Paths, as_list
from setphrase.api.progress import bar_listener, note
from setphrase.core.errors import SetphraseError
from setphrase.core.files import checksum
from setphrase.core.paths import PathLike, locate
from setphrase.corpus.store.manifest import MANIFEST_NAME
from setphrase.explorer.server import make_app
from setphrase.explorer.session import Session

# The same in each run if it is free, so that bookmarks keep working.
USUAL_PORT = 7447


def _listener(port: int | None) -> socket.socket:
    try:
        listener = socket.create_server(("127.0.0.1", USUAL_PORT if port is None else port))
    except (OSError, OverflowError) as error:
        if port is None:
            return _listener(0)
        raise SetphraseError(f"Can't listen on port {port}: {error}. Choose another.") from error
    # Otherwise a small answer waits for the browser to acknowledge its headers.
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    return listener


class Explorer:
    """A running explorer, at `url`."""

    def __init__(self, session: Session, port: int | None) -> None:
        listener, token = _listener(port), secrets.token_urlsafe(24)
        port = int(listener.getsockname()[1])
        self.url, self._session = f"http://127.0.0.1:{port}/?token={token}", session
        config = uvicorn.Config(
            make_app(session, port, token),
            # An access log would hold the token.
            access_log=False,
            log_config=None,
            lifespan="off",
            ws="none",
            proxy_headers=False,
            server_header=False,
        )
        self._server = uvicorn.Server(config)
        self._thread = threading.Thread(target=self._server.run, args=[[listener]], daemon=True)
        self._thread.start()

    def __repr__(self) -> str:
        return f"Explorer({self.url!r})"

    def wait(self) -> None:
        """Until Ctrl-C, or until another thread closes it."""
        with suppress(KeyboardInterrupt):
            # Windows can't interrupt an endless wait.
            while not self._session.closed.wait(0.5):
                pass

    def close(self) -> None:
        self._session.closed.set()
        self._server.should_exit = True
        self._thread.join(2)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *error: object) -> None:
        self.close()


def _store_for(inputs: list[PathLike]) -> Path:
    """Other inputs get another store, so that two corpora are never mixed."""
    first = locate(inputs[0])
    if isinstance(first, Path) and not inputs[1:] and (first.is_dir() or first.is_file()):
        first = Path(os.path.normpath(first))
        if os.access(first.parent, os.W_OK):
            return first.with_name(f"{first.name}.store")
    names = repr(sorted(str(locate(path)) for path in inputs))
    # A pipe's text is another corpus each time.
    names += secrets.token_hex() * ("-" in inputs)
    stem = re.sub(r"\W+", "", first.stem) or "corpus"
    return Path(f"{stem}-{checksum(names.encode(errors='replace'))[:8]}.store")


def _check_inputs(inputs: list[PathLike]) -> None:
    """Before a browser opens for nothing."""
    if not inputs:
        raise SetphraseError("Name a store, or some files or folders.")
    for given in inputs:
        if (locate(given) / MANIFEST_NAME).exists():
            raise SetphraseError(f"{given} is a store. Give it alone, or with --vs.")
        is_local = isinstance(path := locate(given), Path) and given != "-"
        if is_local and not (path.exists() or glob.glob(str(path), recursive=True)):  # noqa: PTH207
            raise SetphraseError(f"No such file or folder: {given}")


def explore(
    inputs: Paths,
    store: PathLike | None = None,
    *,
    lexicon: PathLike | None = None,
    vs: Paths = (),
    model: PathLike | None = None,
    port: int | None = None,
    browser: bool = True,
    block: bool = True,
    **scanning: Any,
) -> Explorer:
    """Serve a store to this machine's browser, and print its link. Files are scanned first.

    store: where files are scanned to; by default, essays.store beside the folder essays.
    lexicon: the CSV file that decisions are saved in; by default, beside the store.
    vs: stores to offer for comparison, besides those in the store's own folder.
    block: serve until Ctrl-C. If false, return once any scan is over, and serve until `close`.
    scanning: the options of `scan`.
    """
    given = as_list(inputs)
    if len(given) == 1 and (locate(given[0]) / MANIFEST_NAME).exists() and not store:
        store = given.pop()
    else:
        _check_inputs(given)
    path = locate(store or _store_for(given))
    folder = Path(os.path.normpath(path)).parent if isinstance(path, Path) else Path()
    lexicon = lexicon or folder / f"{path.name.removesuffix('.store')}.lexicon.csv"
    if not isinstance(locate(lexicon), Path):
        raise SetphraseError("The explorer's lexicon must be a file on this machine.")
    session = Session(path, lexicon, as_list(vs), model)
    if not given:
        session.open()
    explorer = Explorer(session, port)
    try:
        print(explorer.url, flush=True)
        if browser:
            # A browser that runs in the terminal would hold up the scan.
            threading.Thread(target=webbrowser.open, args=[explorer.url], daemon=True).start()
        if given:
            _scan(given, session, scanning)
    except BaseException:
        explorer.close()
        raise
    if block:
        note("Press Ctrl-C to stop.")
        with explorer:
            explorer.wait()
    return explorer


def _scan(inputs: list[PathLike], session: Session, options: dict[str, Any]) -> None:
    from setphrase.api.scanning import scan

    options.setdefault("progress", True)
    listening = bar_listener.set(lambda bar: setattr(session, "bar", bar))
    try:
        summary = scan(inputs, session.path, model=session.model, **options)
    finally:
        bar_listener.reset(listening)
    if summary.bad_records and not summary.documents:
        raise SetphraseError("No document could be read.")
    session.bad_records = summary.bad_records
    note(f"The corpus is in {session.path.name}.")
    session.open()
