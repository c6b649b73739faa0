"""The real pi in a stage's panes."""

import re

from tests.agents.rigs.chat_model import ChatModel
from tests.agents.rigs.others import OtherRig


class PiRig(OtherRig):
    program = package = "pi"
    ready_sign = "mock-model"
    busy_sign = "Working"
    new_command = "/new"
    leaves_shell_mode = "BSpace"
    new_session_sign = "New session started"
    headless = "pi -p {}"

    def __init__(self, stage):
        super().__init__(stage, ChatModel())
        self._install_launcher(PI_OFFLINE="1")
        provider = {
            "api": "openai-completions",
            "apiKey": "not-a-key",
            "baseUrl": f"{self.model.url}/v1",
            "models": [{"id": "mock-model"}],
        }
        self.write_json(".pi/agent/models.json", {"providers": {"mock": provider}})
        self.write_json(".pi/agent/settings.json", {"defaultProvider": "mock", "defaultModel": "mock-model"})

    def composer(self, pane):
        parts = re.split(r"^──.*─{20}$", self.stage.screen(pane), flags=re.M)  # the upper rule may hold a spinner
        return parts[-2].strip() if len(parts) > 2 else ""
