"""What counts as a seat's name or a session's id, and how foreign text is made safe to show."""

from selfid.errors import UsageError

MAX_SEAT_LENGTH = 200
MAX_SESSION_LENGTH = 200

# Control characters become their visible pictures; C1 controls and bidirectional overrides have none.
_HARMLESS = {code: 0x2400 + code for code in range(0x20)} | {0x7F: 0x2421}
_HARMLESS |= dict.fromkeys([*range(0x80, 0xA0), *range(0x202A, 0x202F), *range(0x2066, 0x206A)], 0xFFFD)


def printable(text: str) -> str:
    """The text with nothing left that a terminal would act on."""
    return text.translate(_HARMLESS).encode(errors="replace").decode()


def _flaw(name: str) -> str | None:
    if len(name) > MAX_SEAT_LENGTH:
        return f"is longer than {MAX_SEAT_LENGTH} characters"
    if any("\ud800" <= char <= "\udfff" for char in name):
        return "is not UTF-8"
    if any(char < " " or "\x7f" <= char <= "\x9f" for char in name):
        return "holds a control character"
    if ":" not in name[1:-1]:
        return "has no team or no agent"
    return None


def is_seat(name: str) -> bool:
    return _flaw(name) is None


def check_seat(name: str) -> str:
    if flaw := _flaw(name):
        raise UsageError(f"the seat name {name[:40]!r} {flaw}; write it as team:agent")
    return name


def as_argument(seat: str) -> str:
    """A seat's name as the last argument of a command that a message advises. Importing shlex would slow each call."""
    is_plain = all(char.isalnum() or char in ":._-/@+" for char in seat)
    quoted = seat if is_plain else "'" + seat.replace("'", "'\\''") + "'"
    return f"-- {quoted}" if seat.startswith("-") else quoted


def team_of(seat: str) -> str:
    return seat.partition(":")[0]


def is_asked(name: str, seat: str | None, team: str | None) -> bool:
    """Whether a seat is among those that a command's SEAT and --team leave."""
    return seat in (None, name) and (team is None or name.startswith(f"{team}:"))


def is_session_id(text: object) -> bool:
    """Ids go into file names and argument lists, so only plain ones count."""
    return (
        isinstance(text, str)
        and len(text) <= MAX_SESSION_LENGTH
        and text.isascii()
        and text[:1].isalnum()
        and all(char.isalnum() or char in "-_." for char in text)
    )
