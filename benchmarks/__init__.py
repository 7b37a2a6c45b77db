"""Timings and scores behind the figures in docs/. `make bench` runs the comparison."""
