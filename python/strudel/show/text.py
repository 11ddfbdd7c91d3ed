"""What keeps a corpus's words harmless in a terminal, and the ways in which a table can be printed."""

import re
from typing import Literal

Format = Literal["table", "tsv", "csv", "json"]
CONTROL = "[\x00-\x1f\x7f-\x9f\u2028\u2029\u202a-\u202e\u2066-\u2069]"


def printable(text: str) -> str:
    return re.sub(CONTROL, "\ufffd", text)
