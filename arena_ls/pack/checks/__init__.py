"""From a tree of nodes to a pack's model, with every error of format on the way."""
