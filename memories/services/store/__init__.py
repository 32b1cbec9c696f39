"""Writes of the key-value store. An item bypasses reconciliation: it reads back as it was written, or is refused."""
