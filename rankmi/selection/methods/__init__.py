"""The four selection methods, in modules of their own, behind the interface in `base.py`."""

from rankmi.selection.methods.base import Method
from rankmi.selection.methods.cover import CoverMethod
from rankmi.selection.methods.mean import MeanMethod
from rankmi.selection.methods.mrmr import MrmrMethod
from rankmi.selection.methods.robust import RobustMethod
from rankmi.selection.methods.supervised_cover import SupervisedCoverMethod

METHODS: dict[str, type[Method]] = {
    method.name: method for method in (RobustMethod, MeanMethod, MrmrMethod, CoverMethod)
}
# With a target, `cover` follows another rule, which has its own class.
SUPERVISED_METHODS = METHODS | {SupervisedCoverMethod.name: SupervisedCoverMethod}
