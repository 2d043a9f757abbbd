"""The lexicon with the user's own files."""

from collections.abc import Sequence
from pathlib import Path

from clustering.lexicon.lexicon import Lexicon, open_lexicon
from shelfsort.errors import ShelfsortError


def lexicon_with(added: Sequence[Path]) -> Lexicon:
    try:
        return open_lexicon(added)
    except ValueError as error:
        raise ShelfsortError(str(error)) from error
