"""What an attempt cost."""
