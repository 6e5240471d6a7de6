"""What every report opens with: the variants, a plot of them, and tasks by variants."""
