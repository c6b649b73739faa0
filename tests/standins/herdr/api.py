"""The socket API. `pane.get` is `Api.pane_get`; a method's parameters are the request's params."""

import os
import re

from . import PROTOCOL, VERSION, ApiError, records
from .occupant import canonical_agent
from .terminal import pids_by

OK = {"type": "ok"}
KEYS = {"enter": "\r", "tab": "\t", "esc": "\x1b", "escape": "\x1b", "ctrl+c": "\x03", "ctrl+d": "\x04"}


class Api:
    def __init__(self, state):
        self._state = state

    def _pane(self, pane):
        return records.pane_record(self._state, pane)

    def _agents(self):
        return [pane for pane in self._state.panes if pane.occupant.detected]

    def _agent(self, target):
        for pane in self._agents():
            if target in (pane.id, pane.occupant.name):
                return pane
        raise ApiError("agent_not_found", f"agent target {target} not found")

    def _new_tab(self, workspace):
        self._state.in_workspace(workspace)
        return self._state.new_id(workspace, "t")

    def ping(self):
        capabilities = {"live_handoff": True, "detached_server_daemon": True}
        return {"type": "pong", "version": VERSION, "protocol": PROTOCOL, "capabilities": capabilities}

    def session_snapshot(self):
        state = self._state
        snapshot = {
            "version": VERSION,
            "protocol": PROTOCOL,
            "workspaces": [records.workspace_record(state, each) for each in records.workspaces(state.panes)],
            "tabs": [records.tab_record(state, tab) for tab in records.tabs(state.panes)],
            "layouts": [records.layout_record(state, tab) for tab in records.tabs(state.panes)],
            "panes": self.pane_list()["panes"],
            "agents": self.agent_list()["agents"],
        }
        if pane := state.focused:
            snapshot.update(focused_workspace_id=pane.workspace, focused_tab_id=pane.tab, focused_pane_id=pane.id)
        return {"type": "session_snapshot", "snapshot": snapshot}

    def workspace_create(self, cwd=None, env=None, focus=False):
        state = self._state
        pane = state.open(state.new_id(state.new_workspace(), "t"), cwd, env, focus)
        return {
            "type": "workspace_created",
            "workspace": records.workspace_record(state, pane.workspace),
            "tab": records.tab_record(state, pane.tab),
            "root_pane": self._pane(pane),
        }

    def tab_create(self, workspace_id=None, cwd=None, env=None, focus=False, label=None):
        state = self._state
        pane = state.open(self._new_tab(workspace_id or state.find(None).workspace), cwd, env, focus)
        if label:
            state.tab_labels[pane.tab] = label
        return {
            "type": "tab_created",
            "tab": records.tab_record(state, pane.tab),
            "root_pane": self._pane(pane),
        }

    def tab_get(self, tab_id):
        if tab_id not in records.tabs(self._state.panes):
            raise ApiError("tab_not_found", f"tab {tab_id} not found")
        return {"type": "tab_info", "tab": records.tab_record(self._state, tab_id)}

    def tab_rename(self, tab_id, label):
        self._state.tab_labels[tab_id] = label
        return self.tab_get(tab_id)

    def pane_list(self, workspace_id=None):
        panes = self._state.in_workspace(workspace_id) if workspace_id else self._state.panes
        return {"type": "pane_list", "panes": [self._pane(pane) for pane in panes]}

    def pane_get(self, pane_id):
        return {"type": "pane_info", "pane": self._pane(self._state.find(pane_id))}

    def pane_current(self, caller_pane_id=None):
        return self.pane_get(caller_pane_id) | {"type": "pane_current"}

    def pane_focus(self, pane_id):
        self._state.focused = self._state.find(pane_id)
        return self.pane_get(pane_id)

    def pane_process_info(self, pane_id=None):
        pane = self._state.find(pane_id)
        info = records.present(
            pane_id=pane.id,
            shell_pid=pane.terminal.pid,
            foreground_process_group_id=pane.terminal.foreground_group(),
            foreground_processes=pane.terminal.foreground(pids_by(os.getpgid)),
        )
        return {"type": "pane_process_info", "process_info": info}

    def pane_rename(self, pane_id, label=""):
        self._state.find(pane_id).label = label.strip()
        return self.pane_get(pane_id)

    def pane_read(self, pane_id, source, lines=1000):
        if source not in ("visible", "recent", "recent_unwrapped", "detection"):
            raise ApiError("invalid_request", f"unknown variant `{source}`")
        pane = self._state.find(pane_id)
        rows = pane.terminal.screen.text().splitlines(keepends=True)
        read = {"pane_id": pane.id, "workspace_id": pane.workspace, "tab_id": pane.tab, "source": source}
        read.update(format="text", text="".join(rows[-lines:]), revision=0, truncated=len(rows) > lines)
        return {"type": "pane_read", "read": read}

    def pane_split(self, direction, target_pane_id=None, cwd=None, env=None, focus=False):
        if direction not in ("right", "down"):
            raise ApiError("invalid_request", f"unknown variant `{direction}`")
        target = self._state.find(target_pane_id)
        pane = self._state.open(target.tab, cwd or target.terminal.cwd(), env, focus, after=target)
        columns, rows = self._state.size_of(target)
        target.size = pane.size = (columns // 2, rows) if direction == "right" else (columns, rows // 2)
        return self.pane_get(pane.id)

    def pane_send_text(self, pane_id, text):
        self._state.find(pane_id).terminal.write(text)
        return OK

    def pane_send_keys(self, pane_id, keys):
        return self.pane_send_input(pane_id, keys=keys)

    def pane_send_input(self, pane_id, text="", keys=()):
        terminal = self._state.find(pane_id).terminal
        if unknown := [key for key in keys if len(key) != 1 and key.lower() not in KEYS]:
            raise ApiError("invalid_key", f"unsupported key {unknown[0]}")
        if text and terminal.screen.bracketed_paste:
            text = f"\x1b[200~{text}\x1b[201~"
        terminal.write(text + "".join(KEYS.get(key.lower(), key) for key in keys))
        return OK

    def pane_close(self, pane_id):
        self._state.close(self._state.find(pane_id))
        return OK

    def pane_move(self, pane_id, destination, focus=False):
        state = self._state
        pane = state.find(pane_id)
        tab = self._destination_tab(pane, destination)
        result = {
            "changed": tab != pane.tab,
            "previous_pane_id": pane.id,
            "previous_workspace_id": pane.workspace,
            "previous_tab_id": pane.tab,
        }
        if result["changed"]:
            state.move(pane, tab)
            state.focused = pane if focus else state.focused
        else:
            result["reason"] = "same_tab"
        layout = records.layout_record(state, tab)
        result.update(pane=self._pane(pane), target_layout=layout, focused_pane_id=layout["focused_pane_id"])
        return {"type": "pane_move", "move_result": result}

    def _destination_tab(self, pane, destination):
        match destination:
            case {"type": "new_workspace"}:
                return self._state.new_id(self._state.new_workspace(), "t")
            case {"type": "new_tab"}:
                return self._new_tab(destination.get("workspace_id") or pane.workspace)
            case {"type": "tab", "tab_id": tab}:
                if tab not in records.tabs(self._state.panes):
                    raise ApiError("tab_not_found", f"tab {tab} not found")
                return tab
        raise ApiError("invalid_request", "unknown destination")

    def pane_report_agent_session(self, pane_id, source, agent, agent_session_id="", seq=None, session_start_source=""):
        occupant = self._state.find(pane_id).occupant
        occupant.report(source, canonical_agent(agent), agent_session_id, seq, session_start_source)
        return OK

    def pane_report_metadata(self, pane_id, source, **fields):
        self._state.find(pane_id).metadata.report(source, **fields)
        return OK

    def pane_release_agent(self, pane_id, source, agent):
        return self.pane_clear_agent_authority(pane_id)

    def pane_clear_agent_authority(self, pane_id):
        # It acts on a state claim only, and codex and claude never have one.
        self._state.find(pane_id)
        return OK

    def agent_list(self):
        agents = [records.agent_record(self._state, pane) for pane in self._agents()]
        return {"type": "agent_list", "agents": agents}

    def agent_get(self, target):
        return {"type": "agent_info", "agent": records.agent_record(self._state, self._agent(target))}

    def agent_rename(self, target, name=None):
        pane = self._agent(target)
        if name is not None and not re.fullmatch(r"[a-z][a-z0-9_-]{0,31}", name):
            raise ApiError("invalid_agent_name", f"bad agent name {name}")
        if name and any(other.occupant.name == name for other in self._agents() if other is not pane):
            raise ApiError("agent_name_taken", f"agent name {name} is taken")
        pane.occupant.name = name
        return self.agent_get(pane.id)
