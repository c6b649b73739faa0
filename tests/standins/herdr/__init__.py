"""A stand-in for herdr 0.8.2: its socket API and CLI, over real processes on real PTYs.

tests/herdr/ holds it and the real program to the same behaviour. It has no events, no state claims
(`pane.report_agent`), no pane geometry and no scrollback, and it resumes no agent after a restart.
"""

VERSION = "0.8.2"
PROTOCOL = 20


class ApiError(Exception):
    def __init__(self, code, message):
        self.code = code
        self.message = message

    def envelope(self, request_id):
        return {"id": request_id, "error": {"code": self.code, "message": self.message}}
