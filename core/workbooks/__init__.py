"""A workbook in, rows of text out, with no Django. `core.tables` runs it in a child process."""
