"""The image that a pack names or builds."""
