"""A labeller that follows its model and lexicon as they change."""

import hashlib
import logging
import math
import time
from typing import Any

from setphrase.core.errors import SetphraseError
from setphrase.core.paths import Location
from setphrase.models.identifier.folder import CARD, current_model
from setphrase.pipeline.labeller import Labeller

# Runs every kernel and the network, so that a swap causes no pause, and a bad model shows itself.
_TRIAL = "They gave it up, of course."
_RETRY_SECONDS = 30
_log = logging.getLogger(__name__)


class ReloadingLabeller:
    def __init__(self, model: Location | None, lexicon: Location | None, **options: Any) -> None:
        self._model, self._lexicon, self._options = model, lexicon, options
        self._tried = self._seen = self._stamp()
        self.current, self._retry = self._load(), math.inf

    def _load(self) -> Labeller:
        labeller = Labeller(self._model, lexicon=self._lexicon, **self._options)
        labeller.label(_TRIAL)
        return labeller

    def _stamp(self) -> str:
        try:
            files = [self._model and current_model(self._model) / CARD, self._lexicon]
            return repr([(f, hashlib.sha1(f.read_bytes()).digest()) for f in files if f])
        except (OSError, SetphraseError) as error:
            return str(error)

    def reload_if_changed(self) -> None:
        """A change counts once two calls have seen it, so that a half-saved file isn't read."""
        seen, self._seen = self._seen, self._stamp()
        if seen != self._seen or (seen == self._tried and time.monotonic() < self._retry):
            return
        self._tried, self._retry = seen, math.inf
        try:
            self.current = self._load()
        except Exception as error:
            # The files may be mended without their stamp changing.
            self._retry = time.monotonic() + _RETRY_SECONDS
            _log.warning(
                "Keeping the model %s and its lexicon. %s", self.current.model.version, error
            )
        else:
            _log.info("Now labelling with %s.", self.current.model.version)
