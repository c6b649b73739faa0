"""A mock of OpenAI's chat completions, as OpenCode, Qwen Code, Copilot CLI and pi use it."""

import json
from typing import NamedTuple

from tests.agents.rigs.model import STREAM, MockModel, text_of

SHELL_TOOLS = ("bash", "shell", "run_shell_command")
SUBAGENT_TOOLS = ("subagent", "task", "agent", "invoke_agent")
SESSION_HEADERS = ("x-opencode-session", "x-session-id", "x-session-affinity")


class Call(NamedTuple):
    tool: str
    arguments: dict


class ChatModel(MockModel):
    """title: what every side request is told, such as one for a session's name; by default each gets its own."""

    def __init__(self, subagent_options=None, title=None):
        super().__init__()
        self.title = title
        self._subagent_options = subagent_options or {}

    def serves(self, path):
        return path == "/v1/chat/completions"

    def reply(self, path, request, headers):
        events = self.events(request, headers)
        if request.get("stream"):
            return STREAM, "".join(f"data: {json.dumps(event)}\n\n" for event in events) + "data: [DONE]\n\n"
        first, last = events
        choice = last["choices"][0] | {"message": first["choices"][0]["delta"]}
        return "application/json", json.dumps(last | {"object": "chat.completion", "choices": [choice]})

    def events(self, request, headers):
        turns = [(message["role"], text_of(message.get("content") or "")) for message in request["messages"]]
        functions = (tool["function"] for tool in request.get("tools") or () if "function" in tool)
        step = self.next_step(turns, {each["name"]: each.get("parameters", {}) for each in functions}, headers)
        delta, finish = {"role": "assistant", "content": step}, "stop"
        if isinstance(step, Call):
            function = {"name": step.tool, "arguments": json.dumps(step.arguments)}
            call = {"index": 0, "id": self.unique("call"), "type": "function", "function": function}
            delta, finish = {"role": "assistant", "tool_calls": [call]}, "tool_calls"
        chunk = {"id": self.unique("chat"), "object": "chat.completion.chunk", "created": 0, "model": request["model"]}
        usage = {"prompt_tokens": 1, "completion_tokens": 1, "total_tokens": 2}
        return [
            chunk | {"choices": [{"index": 0, "delta": delta, "finish_reason": None}]},
            chunk | {"choices": [{"index": 0, "delta": {}, "finish_reason": finish}], "usage": usage},
        ]

    def next_step(self, turns, tools, headers):
        """Words or a Call, given (role, text) pairs and each tool's schema."""
        if not tools:
            return self.title or self.unique("Topic")
        errand, result = self._current_turn(turns)
        if errand is None or errand.output is not None:
            return "noted"
        errand.session = next(filter(None, map(headers.get, SESSION_HEADERS)), "")
        if result is not None:
            errand.output = result
            return errand.farewell
        if errand.delegate:
            task = {"prompt": errand.delegate.prompt, **self._subagent_options}
            return _call(tools, SUBAGENT_TOOLS, task, description="delegate")
        return _call(tools, SHELL_TOOLS, {"command": errand.command}, description="errand", initial_wait=60)

    def _current_turn(self, turns):
        """The last errand that was named, and its tool's result if there is one yet."""
        result = None
        for role, text in reversed(turns):
            if role == "tool":
                result = text
            elif role == "user" and (errand := self.errand_in(text)):
                return errand, result
        return None, None


def _call(tools, names, arguments, **optional):
    name = next(name for name in names if name in tools)
    wanted = tools[name].get("properties", {})
    return Call(name, arguments | {key: value for key, value in optional.items() if key in wanted})
