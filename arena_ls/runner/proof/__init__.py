"""What a pack's judges are worth."""
