"""Sort keys: bytes whose order is that of the values, on every database and in every locale."""

from decimal import Decimal, InvalidOperation

from core.text import fold

AMOUNT, DATE, TEXT = "number", "date", "text"
LONGEST = 400  # In bytes. An index takes no key of any length.
LAST = b"\xff"  # Sorts after every byte of a text.


def kind_of(type: str) -> str:
    """The kind of a type: values of one kind can be compared. Only money and numbers share a kind."""
    return AMOUNT if type == "money" else type


def rank_of(type: str, value: str) -> bytes | None:
    """The sort key of a value in normal form, which begins with `prefix_of(type)`. None if it is empty."""
    if not value:
        return None
    body = _amount(value) if kind_of(type) == AMOUNT else " ".join(fold(value).split()).encode()[:LONGEST]
    return None if body is None else prefix_of(type) + body


def prefix_of(type: str) -> bytes:
    return f"{kind_of(type)[:2]}:".encode()


def _amount(value: str) -> bytes | None:
    """Encode a number as its sign, exponent and digits. A negative one's are inverted, to sort backwards."""
    try:
        number = Decimal(value)
        size = (number.adjusted() + 2**15).to_bytes(2, "big")
    except (InvalidOperation, OverflowError):
        return None
    if not (digits := bytes(48 + digit for digit in number.as_tuple().digits).rstrip(b"0")[:LONGEST]):
        return b"1"
    return b"0" + bytes(255 - byte for byte in size + digits) + LAST if number < 0 else b"2" + size + digits
