"""The protocol over stdio."""
