"""The error for a file that can be read in two ways, between which only the user can choose."""

from rankmi.errors import InputError
from rankmi.messages import format_option


def ambiguous_input_error(message: str) -> InputError:
    """Return an error that gives `message`, and then offers `no_tidy` to read the file unchanged.

    `message` says what was found, and how to get the other reading. It ends with a full stop, or
    with a clause that leads into the offer, such as "If it is a real value,".
    """
    return InputError(f"{message} {format_option('no_tidy', True)} reads the file as it is.")
