"""The error for a file that can be read in two ways, between which only the user can choose."""

from rankmi.errors import InputError
from rankmi.messages import format_option
from rankmi.names import Name


def ambiguous_input_error(message: str, keep: Name | list[Name] = None) -> InputError:
    """Return an error that gives `message`, and then offers a way to read the input unchanged.

    `message` says what was found, and how to get the other reading. It ends with a full stop, or
    with a clause that leads into the offer, such as "If it is a real value,".

    `keep` names the rows or columns in question. Leave it out only if no name can identify them,
    because the offer is then `no_tidy`, which turns off every other check too.
    """
    if keep is not None:
        return InputError(f"{message} {format_option('keep', keep)} takes it as it is.")
    return InputError(
        f"{message} {format_option('no_tidy', True)} reads the file as it is, with no checks."
    )
