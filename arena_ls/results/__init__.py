"""Run records, scores, caveats, statistics, the store and history."""
