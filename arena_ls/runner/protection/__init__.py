"""Which of an agent's edits take part in judging."""
