"""How each kind of project is set up, built, tested and linted."""
