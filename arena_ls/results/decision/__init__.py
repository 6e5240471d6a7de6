"""Which variant to use on the tasks of a run, and what a plan can hope to show."""
