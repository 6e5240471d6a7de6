"""What a test runner and a linter must offer, and those of every ecosystem together."""
