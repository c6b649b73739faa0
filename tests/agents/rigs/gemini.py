"""The real Gemini CLI in a stage's panes."""

from tests.agents.rigs.gemini_model import GeminiModel
from tests.agents.rigs.others import OtherRig


class GeminiRig(OtherRig):
    program = package = "gemini"
    ready_sign = "Type your message"
    busy_sign = "esc to cancel"
    approval_sign = "Allow execution of"
    allow_all = "--yolo"
    headless = "gemini --yolo -p {}"

    def __init__(self, stage, asks=False):
        super().__init__(stage, GeminiModel({"agent_name": "generalist"}), asks)
        self._install_launcher(GEMINI_API_KEY="not-a-key", GOOGLE_GEMINI_BASE_URL=self.model.url)
        settings = {
            "general": {"enableAutoUpdate": False, "enableAutoUpdateNotification": False},
            "model": {"name": "mock-model"},
            "privacy": {"usageStatisticsEnabled": False},
            "security": {"auth": {"selectedType": "gemini-api-key"}},
        }
        self.write_json(".gemini/settings.json", settings)
        self.write_json(".gemini/trustedFolders.json", {str(self.workspace): "TRUST_FOLDER"})

    def composer(self, pane):
        # Earlier prompts are drawn in the same frame, but not straight above the footer.
        above_footer = self.stage.screen(pane).rpartition("\n workspace (")[0]
        return above_footer.rpartition("▄\n")[2].partition("\n▀")[0].strip()
