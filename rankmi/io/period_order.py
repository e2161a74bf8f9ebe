"""Put the periods of a table in time order, or ask the user for the order if it is unclear."""

import datetime

import numpy as np
import pandas as pd

from rankmi.arrays import Array
from rankmi.core.encoding import to_sortable
from rankmi.errors import InputError
from rankmi.heuristics.period_order import find_plausible_orders
from rankmi.messages import format_option
from rankmi.names import Name, normalise_name, quote_list, quote_text

_MAX_PERIODS_SHOWN = 12


def argsort_periods(name: Name, periods: pd.Series) -> Array:
    """Return the indices that sort the distinct `periods` by time, with shape (n_periods,).

    `name` is the column that they come from. Raise InputError if they are texts that have no
    clear order.
    """
    if sortable := to_sortable(periods):
        values, _ = sortable
        return np.argsort(values)
    if all(isinstance(period, datetime.date | pd.Period) for period in periods):
        return np.argsort(periods.to_numpy(object))

    orders = find_plausible_orders([normalise_name(period) for period in periods])
    if len(orders) == 1:
        return np.array(orders.pop())
    order_option = format_option("order", {name: ["FIRST", "...", "LAST"]})
    raise InputError(
        f"The order of the periods in column {quote_text(name)} is unclear: "
        f"{quote_list(periods, _MAX_PERIODS_SHOWN)}. List them in order with {order_option}, "
        "or write them as years or as dates such as 2024-01-31."
    )
