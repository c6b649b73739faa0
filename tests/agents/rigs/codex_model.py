"""A mock of the Responses API, as Codex uses it."""

import json
import re

from tests.agents.rigs.model import MockModel, text_of

PLAIN_MODEL = "mock-model"
CODE_MODE_MODEL = "gpt-6.2-sol"  # a bundled model that calls its tools only from JavaScript
PATIENCE_MS = 60_000


class CodexModel(MockModel):
    def __init__(self, title=None):
        super().__init__()
        self.title = title  # the name of every thread; None gives each its own

    def serves(self, path):
        return path == "/v1/responses"

    def events(self, request, headers):
        response = {"id": self.unique("resp")}
        usage = {"input_tokens": 0, "output_tokens": 0, "total_tokens": 0}
        return [
            {"type": "response.created", "response": response},
            {"type": "response.output_item.done", "item": self._next_item(request, headers["thread-id"])},
            {"type": "response.completed", "response": response | {"usage": usage}},
        ]

    def _next_item(self, request, thread):
        if "format" in (request.get("text") or {}):
            return self._say(json.dumps({"title": self.title or self.unique("Topic")}))
        self.note_conversation(thread, request["input"])
        errand, results = self._current_turn(request["input"])
        if not errand:
            return self._say("noted")
        errand.session = thread
        if not results:
            return self._begin(errand, code_mode=request["model"] == CODE_MODE_MODEL)
        if running := re.search(r"^Process running with session ID (\d+)", results[-1], re.M):
            return self._call("write_stdin", session_id=int(running[1]), chars="", yield_time_ms=PATIENCE_MS)
        errand.output = "".join(result.split("Output:\n", 1)[-1] for result in results)
        return self._say(errand.farewell)

    def _current_turn(self, items):
        """The errand that the last prompt names, and the tool results since."""
        results = []
        for item in reversed(items):
            if item.get("type", "").endswith("_call_output"):
                results.insert(0, text_of(item["output"]))
            elif item.get("role") == "user":
                prompt = text_of(item["content"])
                if not prompt.lstrip().startswith("<"):  # context that Codex adds in the user's name
                    return self.errand_in(prompt), results
        return None, results

    def _begin(self, errand, code_mode):
        if errand.delegate:
            call = self._call("spawn_agent", message=errand.delegate.prompt)
            return call | {"namespace": "multi_agent_v1"}
        arguments = {"cmd": errand.command, "yield_time_ms": PATIENCE_MS, "max_output_tokens": 50_000}
        if not code_mode:
            return self._call("exec_command", **arguments)
        program = (
            f"// @exec: {json.dumps({'yield_time_ms': PATIENCE_MS})}\n"
            f"text((await tools.exec_command({json.dumps(arguments)})).output);"
        )
        return {"type": "custom_tool_call", "call_id": self.unique("call"), "name": "exec", "input": program}

    def _call(self, tool, **arguments):
        call = {"type": "function_call", "call_id": self.unique("call")}
        return call | {"name": tool, "arguments": json.dumps(arguments)}

    def _say(self, text):
        message = {"type": "message", "role": "assistant", "id": self.unique("msg")}
        return message | {"content": [{"type": "output_text", "text": text}]}
