"""Sort a bulk download into one hand-in for each student.

The layouts come from other tools' documentation and scripts, and not from real downloads.
"""

import re
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import yaml

from gpcore.workbook.marking.archives import is_zip
from gpcore.workbook.marking.submissions import is_clutter, is_code

METADATA = "submission_metadata.yml"
# Each is matched against the names at the top of the download.
LAYOUTS = {
    "Moodle": r"(?P<name>.+)_(?P<id>\d+)_assignsubmission_"
    r"(?:file|onlinetext|comments)_?(?P<file>.*)",
    "Blackboard": r"(?P<key>.+_(?P<id>[^_]+))_attempt_(?P<attempt>\d{4}(?:-\d\d){5})"
    r"(?:_(?P<file>.+)|\.txt)",
    "Canvas": r"(?P<name>.+?)_(?P<late>(?i:late)_)?(?P<id>\d+)_"
    r"(?:(?P<order>\d+)_(?P<file>.+)|\w+\.html)",
    "Gradescope": r"(?P<key>submission_\d+)",
}
PLAIN = "a file or folder for each student"
OWN_FOLDER = re.compile(r"\d\d_\w+\.ipynb|gp_assignment\.py|assignment\.json|work|worked")


@dataclass
class HandIn:
    label: str  # unique in the class
    name: str = ""
    id: str = ""
    parts: list[tuple[str, Path]] = field(default_factory=list)  # by their own names, latest first
    notes: list[str] = field(default_factory=list)
    flags: list[str] = field(default_factory=list)


@dataclass
class Download:
    layout: str
    hand_ins: list[HandIn]
    left_out: list[str]


def entries(folder: Path, ours: set[Path]) -> list[Path]:
    """What is at the top, inside any folders that only wrap it."""
    found = [p for p in sorted(folder.iterdir()) if not is_clutter(p) and p.resolve() not in ours]
    found = [p for p in found if not (p.name.endswith("_feedback") and any(p.glob("*.html")))]
    work = [path for path in found if could_be_work(path)]
    if (
        len(work) != 1
        or not work[0].is_dir()
        or any(re.fullmatch(p, work[0].name) for p in LAYOUTS.values())
    ):
        return found
    inside = [path for path in work[0].iterdir() if not is_clutter(path)]
    is_lone_file = [is_code(path) for path in inside if could_be_work(path)] == [True]
    is_a_student = is_lone_file or not inside or any(OWN_FOLDER.fullmatch(p.name) for p in inside)
    has_layout = any(re.fullmatch(p, path.name) for p in LAYOUTS.values() for path in inside)
    return found if is_a_student and not has_layout else entries(work[0], ours)


def could_be_work(path: Path) -> bool:
    return not path.is_symlink() and (path.is_dir() or is_code(path) or is_zip(path))


def sort_out(folder: Path, pattern: str | None, ours: set[Path]) -> Download:
    """`ours` are the files of an earlier run, should they lie in the download."""
    found = entries(folder, ours)
    work = [path for path in found if could_be_work(path)] or found
    counts = {n: sum(bool(re.fullmatch(p, path.name)) for path in work) for n, p in LAYOUTS.items()}
    layout = next((name for name, count in counts.items() if 2 * count >= len(work) > 0), PLAIN)
    rule = re.compile(LAYOUTS.get(layout, "(?!)"))
    if pattern is not None:
        layout, rule = "your pattern", checked(pattern, found)

    groups: dict[tuple[str, str], list[tuple[dict[str, str], Path]]] = {}
    download = Download(layout, [], [])
    people = gradescope_people(found) if layout == "Gradescope" else {}
    for path in found:
        match = (
            None
            if path.is_symlink()
            else rule.match(path.name)
            if pattern
            else rule.fullmatch(path.name)
        )
        if match:
            fields = {name: text or "" for name, text in match.groupdict().items()}
            for person in people.get(path.name) or [{}]:
                named = fields | person
                key = named.get("key") or named.get("name", ""), named.get("id", "")
                groups.setdefault(key, []).append((named, path))
        elif could_be_work(path):
            name = path.name if path.is_dir() else path.name.partition(".")[0]
            parts, flags = [("" if path.is_dir() else path.name, path)], ["outside the layout"]
            download.hand_ins.append(
                HandIn(path.name, name, "", parts, [], flags * (layout != PLAIN))
            )
        elif path.name != METADATA:
            kind = (
                "a link" if path.is_symlink() else "not a .py file, a notebook, a zip or a folder"
            )
            download.left_out.append(f"{path.name} is {kind}")
    download.hand_ins += [hand_in(group) for group in groups.values()]
    if not download.hand_ins:
        raise FileNotFoundError("The download holds no .py file, notebook or subfolder to mark.")
    taken: set[str] = set()
    for each in download.hand_ins:
        while each.label.casefold() in taken:
            each.label += "+"
        taken.add(each.label.casefold())
    return download


def checked(pattern: str, found: list[Path]) -> re.Pattern[str]:
    try:
        rule = re.compile(pattern)
    except re.error as error:
        raise ValueError(f"--pattern is not a regular expression: {error}.") from None
    if not {"name", "id"} & set(rule.groupindex):
        raise ValueError("--pattern needs a group (?P<name>...) or (?P<id>...).")
    if not any(rule.match(path.name) for path in found):
        raise ValueError(
            f"--pattern matches none of the names, such as {[p.name for p in found[:3]]}."
        )
    return rule


def hand_in(group: list[tuple[dict[str, str], Path]]) -> HandIn:
    """One student's entries. Of several attempts, the latest counts."""

    def natural(text: str) -> list[int]:
        return [int(digits) for digits in re.findall(r"\d+", text)]

    attempts = sorted({fields.get("attempt", "") for fields, _ in group}, key=natural)
    latest = [(fields, path) for fields, path in group if fields.get("attempt", "") == attempts[-1]]
    latest.sort(key=lambda entry: natural(entry[0].get("order", "")), reverse=True)
    found = HandIn("", latest[0][0].get("name", ""), latest[0][0].get("id", ""))
    for fields, path in latest:
        own_name = fields.get("file") or ("" if path.is_dir() else path.name)
        if fields.get("order"):  # Canvas numbers a file that has been uploaded before
            own_name = re.sub(r"-\d+(?=\.\w+(\.txt)?$)", "", own_name)
        if fields.get("attempt") and not fields.get("file") and path.suffix == ".txt":
            text = path.read_text(encoding="utf-8-sig", errors="replace")
            if receipt := re.match(r"Name: *(.*?) *\((.*)\)", text):
                found.name, found.id = receipt.groups()
                continue
        found.parts.append((own_name, path))
    found.flags += ["late"] * any(fields.get("late") for fields, _ in latest)
    found.notes += [f"The latest of {len(attempts)} attempts counts."] * (len(attempts) > 1)
    both = f"{found.name} ({found.id})" if found.name and found.id else found.name or found.id
    found.label = both or latest[0][1].name
    return found


def gradescope_people(found: list[Path]) -> dict[str, list[dict[str, str]]]:
    """For each folder, its submitters. Its number stands for the attempt."""
    path = next((path for path in found if path.name == METADATA), None)

    def person(folder: str, given: Any) -> dict[str, str]:
        name, number = (
            str(given.get(":name", "")),
            str(given.get(":sid") or given.get(":email", "")),
        )
        return {"key": name or folder, "name": name, "id": number, "attempt": folder}

    try:
        records = (
            yaml.load(path.read_bytes(), yaml.BaseLoader) if path else {}
        )  # it builds only text
        return {key: [person(key, p) for p in r[":submitters"]] for key, r in records.items()}
    except (yaml.YAMLError, LookupError, TypeError, AttributeError) as error:
        raise ValueError(
            f"{METADATA} could not be read ({error}). Remove it to go by folder."
        ) from None
