"""Mark hand-ins with the notebooks' own checks. docs/instructors.md is the manual."""
