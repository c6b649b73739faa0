"""The real Qwen Code in a stage's panes."""

from tests.agents.rigs.chat_model import ChatModel
from tests.agents.rigs.others import OtherRig


class QwenRig(OtherRig):
    program = package = "qwen"
    ready_sign = "Type your message"
    busy_sign = "esc to cancel"
    approval_sign = "Allow execution of"
    headless = "qwen -p {}"

    def __init__(self, stage, asks=False):
        super().__init__(stage, ChatModel({"subagent_type": "general-purpose"}), asks)
        self._install_launcher(
            OPENAI_API_KEY="not-a-key", OPENAI_BASE_URL=f"{self.model.url}/v1", OPENAI_MODEL="mock-model"
        )
        settings = {
            "general": {"enableAutoUpdate": False},
            "privacy": {"usageStatisticsEnabled": False},
            "security": {"auth": {"selectedType": "openai"}},
            "tools": {"approvalMode": "default" if asks else "yolo"},
        }
        self.write_json(".qwen/settings.json", settings)
