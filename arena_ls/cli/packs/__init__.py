"""The commands that write and check packs."""
