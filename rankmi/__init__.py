"""Which indicators belong in a ranking, which point the other way, and how sure that is."""

import re
from pathlib import Path

import lazy_loader

from rankmi.errors import has_extra

__version__ = "0.1.0"

# The stub lists the names. Each loads on first use: pandas and numba take seconds to import.
__getattr__, _, __all__ = lazy_loader.attach_stub(__name__, __file__)

# `import *` and `help` load everything listed, so list only what can be loaded.
if not has_extra("models"):
    _stub = Path(__file__).with_suffix(".pyi").read_text("utf-8")
    __all__ = sorted(set(__all__) - set(re.findall(r"\.ordinal\.\w+ import (\w+)", _stub)))


def __dir__() -> list[str]:
    return __all__
