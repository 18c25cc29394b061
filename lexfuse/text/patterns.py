"""The patterns that define a token."""

NEVER_MATCHED = r"^(?:[0-9.,]+|@\w+|https?://\S+)$"
