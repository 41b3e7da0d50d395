"""Why a value cannot be read or taught. The messages never quote the value."""


class InvalidValueError(ValueError):
    """The text is no value of its type, or contradicts the field's convention."""


class AmbiguousValueError(ValueError):
    """The text reads two ways, and the field has no convention."""


class NoAnchorError(ValueError):
    """No wording that a rule may store tells where the value is."""
