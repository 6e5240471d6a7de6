"""What builds of any language need from the home folder, and what they leave behind."""
