"""The options of `fit` and `evaluate`."""

from collections.abc import Sequence
from dataclasses import dataclass
from numbers import Real
from typing import Literal, get_args

from rankmi.errors import InputError, require_choice, require_integer
from rankmi.features.roles import Target
from rankmi.io.frames import Values
from rankmi.io.options import TableOptions
from rankmi.names import as_list, quote_list
from rankmi.options import Arguments, take_fields
from rankmi.ordinal.base import require_positive
from rankmi.ordinal.loss import LINKS
from rankmi.ordinal.svor import KERNELS
from rankmi.selection.options import K, MethodName, check_selection_options, list_target_column

Model = Literal["link", "svor", "usvor"]
MODELS: tuple[Model, ...] = get_args(Model)


@dataclass(frozen=True, kw_only=True)
class ModelOptions:
    """The options of fitting or cross-validation. `rankmi.evaluate` documents each field."""

    table: TableOptions
    target: Target
    k: K
    method: MethodName
    supervised: bool
    model: Model | Sequence[Model]
    link: Literal["logit", "probit"]
    kernel: Literal["linear", "rbf"]
    C: float | None
    gamma: float | str
    delta: float | str | Values
    random_state: int | None
    # Only `evaluate` sets these.
    noise: float | Sequence[float] = ()
    folds: int = 5
    repeats: int = 3

    @classmethod
    def from_arguments(cls, arguments: Arguments) -> "ModelOptions":
        """Build and check the options of a call to `fit` or `evaluate`."""
        required = list_target_column(arguments["target"])
        if isinstance(arguments["delta"], str):
            required.append(arguments["delta"])
        table = TableOptions.from_arguments(arguments, required=required, skip_identifiers=True)
        return cls(table=table, **take_fields(cls, arguments))

    def __post_init__(self) -> None:
        check_selection_options(self.k, self.method, self.seed)
        if self.target is None:
            raise InputError("Name the column of grades as the target.")
        require_choice("link", self.link, LINKS)
        require_choice("kernel", self.kernel, KERNELS)
        if self.C is not None:
            require_positive("C", self.C)
        require_integer("folds", self.folds, 2)
        require_integer("repeats", self.repeats, 1)
        for model in self.models:
            require_choice("model", model, MODELS)
        shares = as_list(self.noise)
        if not all(isinstance(share, Real) and 0 <= float(share) <= 1 for share in shares):
            raise InputError(f"A noise share must lie between 0 and 1, not {quote_list(shares)}.")

    @property
    def seed(self) -> int:
        """The seed of all random samples. None counts as 0, so that results are repeatable."""
        return self.random_state or 0

    @property
    def models(self) -> list[str]:
        """The models to cross-validate, each named once."""
        return list(dict.fromkeys(as_list(self.model) or MODELS))

    @property
    def noise_shares(self) -> list[float]:
        """The fractions of training rows to add noise to, in ascending order, starting at 0."""
        return sorted({0.0, *map(float, as_list(self.noise))})
