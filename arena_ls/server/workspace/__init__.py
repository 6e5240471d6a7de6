"""The workspace's folders, packs and files, as the server follows them."""
