"""Which indicators belong in a ranking, which point the other way, and how sure that is."""

import importlib
from typing import TYPE_CHECKING, Any

from rankmi.errors import DataWarning, InputError, has_extra, require_extra

if TYPE_CHECKING:
    from rankmi.measures.classes import dominance_classes, inferiority_classes, rank_entropy, rmi
    from rankmi.measures.matrix import rmi_matrix
    from rankmi.models.evaluation import Evaluation, evaluate
    from rankmi.models.fitting import fit
    from rankmi.models.grader import Grader, load_model
    from rankmi.models.link import CumulativeLink
    from rankmi.models.loss import cumulative_link_loss
    from rankmi.models.selector import RankMISelector
    from rankmi.models.svor import SVOR
    from rankmi.models.usvor import USVOR
    from rankmi.ranking.audit import Audit, audit
    from rankmi.ranking.explanation import Explanation
    from rankmi.ranking.rank import rank
    from rankmi.ranking.result import Ranking
    from rankmi.reporting.report import report
    from rankmi.selection.groups import Grouping, groups
    from rankmi.selection.select import Selection, select
    from rankmi.tables.read import read_table

__version__ = "0.1.0"

# Names resolve on first use: pandas, numba and scikit-learn take seconds to import.
_HOMES = {
    "measures.matrix": ["rmi_matrix"],
    "measures.classes": ["dominance_classes", "inferiority_classes", "rank_entropy", "rmi"],
    "models.evaluation": ["Evaluation", "evaluate"],
    "models.fitting": ["fit"],
    "models.grader": ["Grader", "load_model"],
    "models.link": ["CumulativeLink"],
    "models.loss": ["cumulative_link_loss"],
    "models.selector": ["RankMISelector"],
    "models.svor": ["SVOR"],
    "models.usvor": ["USVOR"],
    "ranking.audit": ["Audit", "audit"],
    "ranking.explanation": ["Explanation"],
    "ranking.rank": ["rank"],
    "ranking.result": ["Ranking"],
    "reporting.report": ["report"],
    "selection.groups": ["Grouping", "groups"],
    "selection.select": ["Selection", "select"],
    "tables.read": ["read_table"],
}

__all__ = [
    "SVOR",
    "USVOR",
    "Audit",
    "CumulativeLink",
    "DataWarning",
    "Evaluation",
    "Explanation",
    "Grader",
    "Grouping",
    "InputError",
    "RankMISelector",
    "Ranking",
    "Selection",
    "audit",
    "cumulative_link_loss",
    "dominance_classes",
    "evaluate",
    "fit",
    "groups",
    "inferiority_classes",
    "load_model",
    "rank",
    "rank_entropy",
    "read_table",
    "report",
    "rmi",
    "rmi_matrix",
    "select",
]

# `import *` and `help` load everything listed, so list only what can be loaded.
if not TYPE_CHECKING and not has_extra("models"):
    _NEED_MODELS = [name for home in _HOMES if home.startswith("models.") for name in _HOMES[home]]
    __all__ = [name for name in __all__ if name not in _NEED_MODELS]


def _load(name: str) -> Any:
    for home, names in _HOMES.items():
        if name in names:
            if home.startswith("models."):
                require_extra("models")
            return getattr(importlib.import_module(f"rankmi.{home}"), name)
    raise AttributeError(f"module 'rankmi' has no attribute {name!r}")


if not TYPE_CHECKING:  # or a mistyped name would pass for one of any type
    __getattr__ = _load


def __dir__() -> list[str]:
    return __all__
