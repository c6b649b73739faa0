"""What the edits have in common."""


class Unparsable(Exception):
    """Why a file cannot be edited safely."""
