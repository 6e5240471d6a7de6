"""Private networks, and the ways into and out of them."""
