"""A reader for each file format. Each turns a path into a `FileTable`."""
