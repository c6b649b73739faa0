"""Reads the live state of processes, panes, agents and records. Nothing here changes a seat."""
