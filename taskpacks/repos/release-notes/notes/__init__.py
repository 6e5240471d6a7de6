"""Release notes from a list of releases."""
