"""What the adapters share about a recall, which a chat is waiting for."""

LONGEST_QUERY = 20_000
FAIL_OPEN_SECONDS = 10.0
