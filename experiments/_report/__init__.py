"""From the result files of a sweep to tables, figures and a page."""
