"""Ordinal regression models, their cross-validation and their files.

Each model gives a row a latent score, and cuts that score at ordered thresholds. A *grade* is one
of the target's ordered values, in the user's own labels. A *class* is the position of a grade on
that scale, counted from 0. This package needs the `models` extra.
"""

from rankmi.errors import require_extra

require_extra("models")
