"""A whole store as one file, which any later release restores into either kind of database."""
