"""Finding the commits that make good packs, and building them."""
