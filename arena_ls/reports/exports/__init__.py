"""A run as Markdown, JUnit XML, CSV or ATIF."""
