"""The container that a pack names: an image, a Dockerfile or a devcontainer.json."""
