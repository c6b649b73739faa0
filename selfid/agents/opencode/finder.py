"""Finds the client that an OpenCode session belongs to: by the plugin's notes, else by titles."""

from collections.abc import Mapping
from contextlib import suppress
from functools import cached_property, partial
from typing import TYPE_CHECKING

from selfid.agents.base import Finder, Surroundings
from selfid.agents.notes import read_note
from selfid.agents.opencode.launch import NoAnswer, role_of
from selfid.agents.opencode.sightings import CUT, PREFIX, View, sight, sight_by_notes, title_for
from selfid.model import State
from selfid.observed import Hidden, Witness
from selfid.system.processes import Process
from selfid.system.tcp import is_connected

if TYPE_CHECKING:
    from selfid.agents.opencode.api import Api

NAME = "opencode"


def api_of(server: Process, deadline: float) -> "Api":
    from selfid.agents.opencode.api import Api  # it imports the HTTP library

    return Api(server, deadline)


class SessionFinder(Finder):
    def __init__(self, around: Surroundings) -> None:
        super().__init__(around)
        self._apis: dict[Process, Api] = {}

    def witness(self, session: str, daemon: Process | None) -> Witness:
        if proof := sight_by_notes(session, list(self._views.values())):
            return proof
        # Servers share their sessions on disk, so another server's client can show this one without running it.
        views = [view for client, view in self._views.items() if not daemon or _uses(client, daemon) is not False]
        problem = None
        for server in [daemon] if daemon else _servers(self.around):
            try:
                if root := self._api(server).root_of(session):
                    return sight(root.id, root.name, views, partial(self._titled, server=server))
            except NoAnswer as error:
                problem = str(error)
        noted = sight(session, None, [view for view in views if view.note], lambda title: [])
        return noted if noted.panes else noted._replace(detail=problem or noted.detail, may_change=False)

    def hosted_sessions(self) -> Mapping[str, Process]:
        hosted = {}
        for client, view in self._views.items():
            with suppress(NoAnswer):
                if (server := server_of(client, self.around)) and (session := self._shown_by(view, server)):
                    hosted[session] = server
        return hosted

    def state(self, client: Process, title: str | None, session: str | None) -> State | None:
        if session and (server := server_of(client, self.around)):
            with suppress(NoAnswer):
                api = self._api(server)
                return "idle" if session not in api.busy() else "waiting" if api.asks(session) else "busy"
        return None

    @cached_property
    def _views(self) -> dict[Process, View]:
        panes = {pane.ref: pane for pane in self.around.panes()}
        return {
            client.process: View(ref, panes[ref].title, read_note(client.process), role_of(client.process) == "serving")
            for ref, client in self.around.clients_in(panes.values()).items()
            if client.agent == NAME and not client.headless
        }

    def _api(self, server: Process) -> "Api":
        return self._apis.setdefault(server, api_of(server, self.around.deadline))

    def _titled(self, title: str, server: Process) -> list[str]:
        """The sessions that would give a pane this title."""
        found = self._api(server).search(title.removeprefix(PREFIX).removesuffix(CUT))
        return [each.id for each in found if title_for(each.name) == title]

    def _shown_by(self, view: View, server: Process) -> str | None:
        if view.note:
            return view.note.session
        sessions = self._titled(view.title, server) if view.title and view.title.startswith(PREFIX) else []
        return sessions[0] if len(sessions) == 1 else None


def server_of(client: Process, around: Surroundings) -> Process | None:
    """None for a client of OpenCode 1 that runs its sessions itself, and listens to nobody."""
    return next((server for server in _servers(around) if _uses(client, server) is True), None)


def _servers(around: Surroundings) -> list[Process]:
    return [each for each in around.processes_of(NAME) if role_of(each) in ("daemon", "serving", "helper")]


def _uses(client: Process, server: Process) -> bool | Hidden:
    return client is server or is_connected(client, server)
