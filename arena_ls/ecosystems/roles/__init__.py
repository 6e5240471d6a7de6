"""What a file is for, going by its content and by the files that use it."""
