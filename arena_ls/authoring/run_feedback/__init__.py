"""A pack's last run and proof, on the lines that they concern."""
