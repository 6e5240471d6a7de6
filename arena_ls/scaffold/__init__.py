"""New packs from templates, goals and commits."""
