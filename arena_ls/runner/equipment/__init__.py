"""A variant's own instructions, skills and files in a run."""
