"""The machine that we run on: its platform, the user's folders, scratch space."""
