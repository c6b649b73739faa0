"""Decisions, with no I/O: facts go in, and an answer comes out."""
