from selfid import terminals
from selfid.commands.doctor import CAPABILITY_HEADINGS, capability_row
from tests.stages.base import PROJECT


def test_the_manuals_table_is_that_of_the_declarations():
    paragraphs = (PROJECT / "docs/terminals.md").read_text().split("\n\n")
    table = next(paragraph for paragraph in paragraphs if paragraph.startswith("|"))
    headings, _, *rows = ([cell.strip() for cell in line.strip("|").split("|")] for line in table.splitlines())
    assert headings == list(CAPABILITY_HEADINGS)
    assert rows == [capability_row(name, terminals.driver(name).capabilities) for name in terminals.TERMINALS]
