"""A mock of the Gemini API, as Gemini CLI uses it."""

import json

from tests.agents.rigs.chat_model import Call, ChatModel
from tests.agents.rigs.model import STREAM


class GeminiModel(ChatModel):
    def serves(self, path):
        return path.endswith((":generateContent", ":streamGenerateContent"))

    def reply(self, path, request, headers):
        (event,) = map(json.dumps, self.events(request, headers))
        return (STREAM, f"data: {event}\n\n") if ":stream" in path else ("application/json", event)

    def events(self, request, headers):
        parts = (part for content in request["contents"] if content.get("role") == "user" for part in content["parts"])
        functions = (each for tool in request.get("tools", ()) for each in tool.get("functionDeclarations", ()))
        tools = {each["name"]: each.get("parametersJsonSchema", {}) for each in functions}
        wants_json = request.get("generationConfig", {}).get("responseMimeType") == "application/json"
        step = "{}" if wants_json else self.next_step(list(map(_turn, parts)), tools, headers)
        part = (
            {"functionCall": {"name": step.tool, "args": step.arguments}} if isinstance(step, Call) else {"text": step}
        )
        candidate = {"index": 0, "finishReason": "STOP", "content": {"role": "model", "parts": [part]}}
        return [{"candidates": [candidate], "usageMetadata": {"promptTokenCount": 1, "totalTokenCount": 2}}]


def _turn(part):
    if "functionResponse" not in part:
        return "user", part.get("text", "")
    response = part["functionResponse"]["response"]
    return "tool", response.get("output") or json.dumps(response)
