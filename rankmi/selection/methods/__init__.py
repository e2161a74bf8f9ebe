"""The four selection methods, one in each module, behind the interface in `base.py`."""

from rankmi.selection.methods.base import Method
from rankmi.selection.methods.cover import CoverMethod
from rankmi.selection.methods.mean import MeanMethod
from rankmi.selection.methods.mrmr import MrmrMethod
from rankmi.selection.methods.robust import RobustMethod

METHODS: dict[str, type[Method]] = {
    method.name: method for method in (RobustMethod, MeanMethod, MrmrMethod, CoverMethod)
}
