"""Every reason code. Programs rely on these, so a code may be added but never renamed."""

from typing import Literal

Found = Literal["ancestry", "session_shown", "label_only", "placement_live", "unrecorded", "placed"]

NoPane = Literal[
    "no_terminal",
    "not_in_a_pane",
    "hidden_pty",
    "background_session",
    "remote_login",
    "gone",
    "no_such_seat",
    "no_such_pane",
]

CannotTell = Literal[
    "shared_host",
    "sandboxed",
    "ancestor_unseen",
    "pty_unreadable",
    "no_address",
    "partial_listing",
    "hosts_missing",
]

ServerFault = Literal[
    "timeout",
    "denied",
    "foreign",
    "no_socket",
    "socket_removed",
    "server_gone",
    "no_program",
    "bad_reply",
    "protocol_mismatch",
    "unreachable",
]

SeveralPanes = Literal[
    "several_labels", "several_clients", "witnesses_disagree", "seat_elsewhere", "several_servers", "several_hosts"
]

HostFault = Literal["authentication_needed", "host_key_unknown", "selfid_missing", "update_needed"]

NotDelivered = Literal["not_ready", "no_inbox", "held", "declined", "unconfirmed", "not_submitted"]

Failed = Literal[
    "failed",
    "usage",
    "conflict",
    "unsupported",
    "bad_config",
    "store_unusable",
    "store_damaged",
    "pane_unseen",
    "pane_changed",
    "no_panes",
    "busy",
    "label_not_written",
    "label_not_cleared",
]

Reason = Literal[Found, NoPane, CannotTell, ServerFault, SeveralPanes, HostFault, NotDelivered, Failed]
