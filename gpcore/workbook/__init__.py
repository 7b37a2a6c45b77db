"""What the notebooks and the `gpcore` command need besides the mathematics."""
