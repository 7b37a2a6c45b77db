"""Help for tests of exercises: run a student's source through a check."""

import linecache

from gpcore.workbook.exercises.notebook import assess

SET_UP = "import numpy as np\nimport scipy.linalg\nimport scipy.optimize\n"


def namespace_of(source):
    """The globals of a notebook that has run its set-up cell and then this one."""
    namespace = {}
    linecache.cache["<cell>"] = (len(source), None, source.splitlines(keepends=True), "<cell>")
    exec(SET_UP, namespace)
    exec(compile(source, "<cell>", "exec"), namespace)
    return namespace


def verdict_on(exercise_id, source, seed=0):
    return assess(exercise_id, namespace_of(source), seed)


def planted(source, old, new):
    """The source with one mistake planted in it."""
    assert old in source
    return source.replace(old, new)
