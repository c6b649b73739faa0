"""A mock of the Messages API, as Claude Code uses it."""

import json

from tests.agents.rigs.model import MockModel, text_of


class ClaudeModel(MockModel):
    def serves(self, path):
        return path == "/v1/messages"

    def events(self, request, headers):
        block, delta = self._next_block(request, headers["x-claude-code-session-id"])
        usage = {"input_tokens": 1, "output_tokens": 1}
        message = {"id": self.unique("msg"), "type": "message", "role": "assistant", "content": []}
        stop_reason = "tool_use" if block["type"] == "tool_use" else "end_turn"
        return [
            {"type": "message_start", "message": message | {"model": request["model"], "usage": usage}},
            {"type": "content_block_start", "index": 0, "content_block": block},
            {"type": "content_block_delta", "index": 0, "delta": delta},
            {"type": "content_block_stop", "index": 0},
            {"type": "message_delta", "delta": {"stop_reason": stop_reason}, "usage": usage},
            {"type": "message_stop"},
        ]

    def _next_block(self, request, session):
        errand, result = self._current_turn(request["messages"])
        is_side_request = not any(tool.get("name") == "Bash" for tool in request.get("tools", []))
        if not is_side_request:
            self.note_conversation(session, request["messages"])
        if not errand or is_side_request:
            return self._say("noted")
        errand.session = session
        if result is not None:
            errand.output = result
            return self._say(errand.farewell)
        if errand.delegate:
            prompt = errand.delegate.prompt
            return self._call("Agent", description="delegate", prompt=prompt, subagent_type="general-purpose")
        return self._call("Bash", command=errand.command)

    def _current_turn(self, messages):
        """The errand that the last prompt names, and its tool's result if there is one yet."""
        result = None
        for message in reversed(messages):
            content = message["content"]
            if message["role"] == "assistant" and not _blocks(content, "tool_use"):
                break
            if message["role"] != "user":
                continue
            if results := _blocks(content, "tool_result"):
                result = text_of(results[-1].get("content", ""))
            elif errand := self.errand_in(text_of(content)):
                return errand, result
        return None, None

    def _call(self, tool, **arguments):
        block = {"type": "tool_use", "id": self.unique("toolu"), "name": tool, "input": {}}
        return block, {"type": "input_json_delta", "partial_json": json.dumps(arguments)}

    def _say(self, text):
        return {"type": "text", "text": ""}, {"type": "text_delta", "text": text}


def _blocks(content, kind):
    return [] if isinstance(content, str) else [block for block in content if block["type"] == kind]
