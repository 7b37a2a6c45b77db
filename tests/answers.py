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


def diagnoses(verdict):
    """The named mistakes that a verdict blames."""
    messages = {m.message for f in verdict.exercise.functions for m in f.mistakes}
    told = verdict.text.lower()
    named = [message for message in messages if message.lower() in told]
    return [m for m in named if not any(m != longer and m in longer for longer in named)]


def assert_told(exercise_id, source, words, request):
    """Under every seed the answer loses the same marks, and is blamed for one mistake at most.

    `words` are in that mistake's message or, failing that, in the clue that the search gives.
    """
    monkeypatch = request.getfixturevalue("monkeypatch")
    request.getfixturevalue("no_search")
    verdicts = [verdict_on(exercise_id, source, seed) for seed in range(8)]
    assert len({(verdict.marks, verdict.text) for verdict in verdicts}) == 1
    verdict = verdicts[0]
    assert verdict.status in ("wrong", "unfinished")
    assert verdict.marks < verdict.exercise.marks
    assert len(diagnoses(verdict)) <= 1, verdict.text
    if words.lower() not in verdict.text.lower():
        monkeypatch.undo()
        request.getfixturevalue("patient_search")
        text = verdict_on(exercise_id, source).text
        assert words in text, text
