"""Text in; diagnostics, completions, hovers, fixes and lenses out. Runs no pack command."""
