"""What a spreadsheet needs of the CSV files that the workbook writes."""


def inert(cell: object) -> str:
    """A spreadsheet would run text that starts like a formula; an apostrophe keeps it text."""
    text = str(cell)
    return f"'{text}" if text.lstrip().startswith(("=", "+", "-", "@")) else text
