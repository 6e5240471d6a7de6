"""What a run and a proof store."""
