"""The terminal's table and the report, as views of the table."""
