"""An agent drafts a better prompt and more tests for a pack. Checks decide what is kept."""
