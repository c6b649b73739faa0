"""The edits that `selfid install` makes to an agent's files. Each maps text to text, and can be undone."""

from selfid.agents.edits.base import Setting, Unparsable
from selfid.agents.edits.hooks import Hooks
from selfid.agents.edits.json_item import JsonItem
from selfid.agents.edits.list_item import ListItem
from selfid.agents.edits.script import Script

__all__ = ["Hooks", "JsonItem", "ListItem", "Script", "Setting", "Unparsable"]
