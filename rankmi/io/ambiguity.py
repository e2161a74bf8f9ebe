"""Where the rows or values have two readings, the reader stops. One option lets them pass."""

from rankmi.errors import InputError
from rankmi.messages import format_option


def ambiguous_input_error(cause: str) -> InputError:
    """`cause` names the option for the other reading."""
    return InputError(f"{cause} {format_option('no_tidy', True)} takes the file as it stands.")
