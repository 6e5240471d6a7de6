"""One trial, a comparison, a proof."""
