"""What a project says about its dependencies, its Python and its tests."""
