"""Ordinal models, their evaluation and their files. These need the `models` extra."""

from rankmi.errors import require_extra

require_extra("models")
