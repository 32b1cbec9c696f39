"""Everything that an agent should have before it calls its model, within a token budget."""
