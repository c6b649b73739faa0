from selfid import agents
from selfid.agents.base import Agent
from tests.stages.base import PROJECT


def declared(name, row):
    driver = type(agents.driver(name))
    inbox, keyboard, resumes = (getattr(driver, m) is not getattr(Agent, m) for m in ("post", "draft", "resumption"))
    abilities = ["yes" if has else "no" for has in (inbox, keyboard, row.sandbox, resumes)]
    return [row.title, name, row.session_variable or "none", *abilities]


def test_the_manuals_table_is_that_of_the_declarations():
    paragraphs = (PROJECT / "docs/agents.md").read_text().split("\n\n")
    table = next(paragraph for paragraph in paragraphs if paragraph.startswith("|"))
    headings, _, *rows = ([cell.strip("` ") for cell in line.strip("|").split("|")] for line in table.splitlines())
    assert headings == ["agent", "name", "session variable", "inbox", "keyboard", "in its sandbox", "resumes"]
    assert rows == [declared(name, row) for name, row in agents.AGENTS.items()]
