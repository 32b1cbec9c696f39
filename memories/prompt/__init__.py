"""Fits what is remembered into a prompt's token budget. Pure: the caller finds the items, and this decides."""
