"""The generated tables of docs/reproduction.md and docs/beyond.md."""
