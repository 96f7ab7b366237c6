"""Reads a model file of any supported format."""

from pathlib import Path

from nearword.errors import InvalidInput
from nearword.learning import Learned
from nearword.limits import Limits
from nearword.progress import Progress
from nearword.text.readers import CorpusFile


def import_model(file: CorpusFile, scratch: Path, limits: Limits, progress: Progress) -> Learned:
    raise InvalidInput("unsupported", "This build imports no models.")
