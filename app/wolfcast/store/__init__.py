"""Tables, connections and migrations, for Postgres and SQLite alike."""
