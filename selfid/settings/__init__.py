"""The edits that `selfid install` makes to an agent's files. Each maps text to text, and can be undone."""

from selfid.settings.base import Unparsable
from selfid.settings.hooks import Hooks
from selfid.settings.list_item import ListItem

__all__ = ["Hooks", "ListItem", "Setting", "Unparsable"]

Setting = Hooks | ListItem
