"""A plugin that pytest loads before nbval, and so before nbformat."""

from gpcore.workbook import cli

cli.skip_address_checker()
