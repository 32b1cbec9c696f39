"""Reads of the key-value store. An item is a MemoryRecord of the kind `item`; `items` says how it is laid out."""
