"""Delimited text and Excel workbooks, whose column types must be found from their cells."""
