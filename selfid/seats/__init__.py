"""The rules for seats: who may take which pane, how that is written, and how it is checked."""
