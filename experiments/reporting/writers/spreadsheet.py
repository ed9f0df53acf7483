"""Names in CSV files."""


def spreadsheet_text(text: str) -> str:
    """Keep a spreadsheet from running a name in a CSV file as a formula."""
    is_formula = text.lstrip().startswith(("=", "+", "-", "@")) or text.startswith(("\t", "\r"))
    return f"'{text}" if is_formula else text
