"""The records in replies. As in herdr, an absent field is left out, never null."""

AREA = {"x": 0, "y": 0, "width": 120, "height": 40}


def rect(columns, rows):
    return {"x": 0, "y": 0, "width": columns, "height": rows}


def present(**fields):
    return {name: value for name, value in fields.items() if value not in (None, "", {}, [])}


def pane_record(state, pane):
    agent, title = pane.occupant.detected, pane.terminal.screen.title.strip()
    return present(
        pane_id=pane.id,
        terminal_id=pane.terminal.id,
        workspace_id=pane.workspace,
        tab_id=pane.tab,
        focused=pane is state.focused,
        cwd=pane.terminal.cwd(),
        label=pane.label,
        agent=agent,
        terminal_title=title,
        terminal_title_stripped=without_spinner(title),
        agent_status="idle" if agent else "unknown",
        tokens=pane.metadata.tokens(),
        agent_session=pane.occupant.session,
        revision=0,
        **pane.metadata.display(agent),
    )


def without_spinner(title):
    glyph, _, rest = title.partition(" ")
    return rest.strip() if len(glyph) == 1 and ("\u2800" <= glyph <= "\u28ff" or glyph in "·✢✳✶✻✽") else title


def agent_record(state, pane):
    return present(**pane_record(state, pane) | {"label": None}, name=pane.occupant.name, state_change_seq=0)


def tabs(panes):
    return list(dict.fromkeys(pane.tab for pane in panes))


def workspaces(panes):
    return list(dict.fromkeys(pane.workspace for pane in panes))


def group_fields(state, panes, number):
    return {
        "workspace_id": panes[0].workspace,
        "number": number,
        "label": str(number),
        "focused": state.focused in panes,
        "pane_count": len(panes),
        "agent_status": "unknown",
    }


def tab_record(state, tab):
    panes = [pane for pane in state.panes if pane.tab == tab]
    number = tabs(state.in_workspace(panes[0].workspace)).index(tab) + 1
    return group_fields(state, panes, number) | {"tab_id": tab, "label": state.tab_labels.get(tab, str(number))}


def workspace_record(state, workspace):
    panes = state.in_workspace(workspace)
    active = state.focused if state.focused in panes else panes[0]
    fields = group_fields(state, panes, workspaces(state.panes).index(workspace) + 1)
    return fields | {"tab_count": len(tabs(panes)), "active_tab_id": active.tab}


def layout_record(state, tab):
    panes = [pane for pane in state.panes if pane.tab == tab]
    active = state.focused if state.focused in panes else panes[0]
    return {
        "workspace_id": active.workspace,
        "tab_id": tab,
        "zoomed": False,
        "area": AREA,
        "focused_pane_id": active.id,
        "panes": [
            {"pane_id": pane.id, "focused": pane is active, "rect": rect(*state.size_of(pane))} for pane in panes
        ],
        "splits": [],
    }
