"""What reads and writes report about themselves. `memplatform.observability` sends it out of the process."""
