"""Commands for the authors of the workbook."""
