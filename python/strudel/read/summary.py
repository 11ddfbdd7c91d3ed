"""What is said about the inputs once they are read."""

from collections import Counter
from collections.abc import Sequence
from typing import Any

from strudel.errors import InputError, note

Notes = Sequence[dict[str, Any]]
"""For each input its name, format, tokens, sentences, bad lines, joined lines and unmapped tags."""


def listed(names: Sequence[str], most: int = 5) -> str:
    return ", ".join(names[:most]) + (f" and {len(names) - most:,} more" if len(names) > most else "")


def counted(number: int, thing: str) -> str:
    return f"{number:,} {thing}{'' if number == 1 else 's'}"


def review(inputs: Notes) -> None:
    """Refuse a corpus that is empty or was plainly misread, and tell of whatever was left out of it."""
    skipped = [
        f"{a['name']} ({a['format'].removeprefix('skipped: ')})" for a in inputs if a["format"].startswith("skip")
    ]
    if skipped:
        note(f"passed over {counted(len(skipped), 'file')} with no text to read: {listed(skipped)}")
    for each in inputs:
        # The first lines chose the columns and the tag set, and later ones may have others.
        if 4 * sum(each["unmapped_tags"].values()) > max(each["tokens"], 40):
            raise InputError(
                f"{each['name']}: was read as {each['format']}, but over a quarter of its tags are others "
                f"({_commonest(Counter(each['unmapped_tags']), 5)}); split the file, or check --columns and --tagset"
            )
    if bad := [f"{each['name']} ({each['bad_lines']:,})" for each in inputs if each["bad_lines"]]:
        note(f"skipped {counted(sum(each['bad_lines'] for each in inputs), 'bad line')}: {listed(bad)}")
    if not any(each["tokens"] for each in inputs):
        raise InputError(
            f"{inputs[0]['name'] if len(inputs) == 1 else 'the corpus'} is empty; name files that hold text"
        )
    unmapped = Counter[str]()
    for each in inputs:
        unmapped.update(each["unmapped_tags"])
    if unmapped:
        tokens = counted(unmapped.total(), "token")
        note(f"read {tokens} as symbols, for tags that the tag set lacks: {_commonest(unmapped, 20)}")


def _commonest(tags: Counter[str], most: int) -> str:
    return listed([f"{tag} ({count:,})" for tag, count in tags.most_common()], most)


def how_read(inputs: Notes) -> list[str]:
    """The lines of a command's summary that say which formats, columns and tag sets were used."""
    formats = Counter(each["format"] for each in inputs if each["tokens"])
    lines = [f"Read {counted(files, 'input')} as {described}." for described, files in formats.items()]
    if joined := sum(each["joined_lines"] for each in inputs):
        lines.append(f"Joined {counted(joined, 'hard-wrapped line')} to the next; --lines overrides this.")
    return lines
