"""The order of periods that are written as text. Where it is not plain, the user must give it."""

import datetime

import numpy as np
import pandas as pd

from rankmi.arrays import Array
from rankmi.core.encoding import to_sortable
from rankmi.errors import InputError
from rankmi.heuristics.period_order import (
    _by_date,
    _by_month,
    _by_number,
)
from rankmi.messages import format_option
from rankmi.names import Name, normalise_name, quote_list, quote_text


def argsort_periods(name: Name, periods: pd.Series) -> Array:
    if values := to_sortable(periods):
        return np.argsort(values[0])
    if all(isinstance(period, datetime.date | pd.Period) for period in periods):
        return np.argsort(periods.to_numpy(object))
    texts = [normalise_name(period) for period in periods]
    orders = {(0,)} if len(texts) == 1 else _by_month(texts) or _by_date(texts) or _by_number(texts)
    if len(orders) == 1:
        return np.array(orders.pop())
    way_on = format_option("order", {name: ["FIRST", "...", "LAST"]})
    raise InputError(
        f"The order of the periods in {quote_text(name)} is not plain: {quote_list(periods, 12)}. List "
        f"them with {way_on}, or write them as years or as 2024-01-31."
    )
