"""The real Copilot CLI in a stage's panes."""

from tests.agents.rigs.chat_model import ChatModel
from tests.agents.rigs.others import OtherRig


class CopilotRig(OtherRig):
    program = package = "copilot"
    ready_sign = "mock-model"
    busy_sign = "esc interrupt"
    approval_sign = "enter to select"
    allow_all = "--allow-all"
    new_session_sign = "MCP Servers reloaded"
    headless = "copilot --allow-all -p {}"

    def __init__(self, stage, asks=False):
        super().__init__(stage, ChatModel({"agent_type": "general-purpose", "name": "delegate"}), asks)
        self._install_launcher(
            COPILOT_AUTO_UPDATE="false",
            COPILOT_MODEL="mock-model",
            COPILOT_OFFLINE="true",
            COPILOT_PROVIDER_API_KEY="not-a-key",
            COPILOT_PROVIDER_BASE_URL=f"{self.model.url}/v1",
        )
        self.write_json(".copilot/config.json", {"trustedFolders": [str(self.workspace)]})
