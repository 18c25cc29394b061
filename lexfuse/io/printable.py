"""The form in which text is safe to show."""

import re

# C0 and C1 controls, line separators, and the marks that reverse the direction of what follows.
_CONTROL = re.compile("[\x00-\x1f\x7f-\x9f\u2028\u2029\u202a-\u202e\u2066-\u2069]")


def printable(text: str) -> str:
    """One line that cannot steer a terminal: control characters are spelled out, as in `\\x1b`."""
    return _CONTROL.sub(lambda found: found[0].encode("unicode_escape").decode(), text)
