"""The task-pack format and its dialects."""
