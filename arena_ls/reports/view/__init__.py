"""What a run means, worded and ordered. The other packages only lay it out."""
