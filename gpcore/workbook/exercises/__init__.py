"""Exercises that answer back. docs/exercises.md says how to use them and how to add one.

A check has three steps, the same for a notebook and for a hand-in: `definition` makes inputs from
a seed, `running` calls the student's function and keeps only plain values, and `judging` compares.
"""

from gpcore.workbook.exercises.notebook import check, given, hint, summary, use

__all__ = ["check", "given", "hint", "summary", "use"]
