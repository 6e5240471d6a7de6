"""A GitHub Actions workflow that runs a comparison."""
