"""Enough of a terminal for shells, tmux and agents' TUIs: a grid, the title, paste mode and queries."""

import codecs
import re

TOKEN = re.compile(
    r"\x1b\[(?P<private>[<=>?]?)(?P<numbers>[0-9:;]*)(?P<command>[ -/]*[@-~])"
    r"|\x1b\](?P<osc>[^\x07\x1b]*)(?:\x07|\x1b\\)"
    r"|\x1b[P^_][^\x1b]*\x1b\\"
    r"|\x1b(?P<escape>[ -/]+[0-~]|[0-OQ-Z\\`-~])"
    r"|(?P<text>[^\x00-\x1f\x7f]+)"
    r"|(?P<control>[^\x1b])"
)
UNFINISHED = re.compile(r"\x1b(\[[ -?]*|[]P^_][^\x1b]*\x1b?|[ -/]*)")


class Screen:
    def __init__(self, columns, rows, answer):
        self.columns, self.rows = columns, rows
        self.answer = answer  # writes to the program, which may wait for a reply to a query
        self.title = ""
        self.bracketed_paste = False
        self.grid = self._blank(rows)
        self.x = self.y = 0
        self._top, self._bottom = 0, rows
        self._saved_cursor = (0, 0)
        self._main_screen = None
        self._decoder = codecs.getincrementaldecoder("utf-8")("replace")
        self._pending = ""

    def text(self):
        text = "\n".join("".join(row).rstrip() for row in self.grid).rstrip("\n")
        return text and text + "\n"

    def feed(self, data):
        stream, at = self._pending + self._decoder.decode(data), 0
        while at < len(stream):
            if token := TOKEN.match(stream, at):
                self._apply(token)
                at = token.end()
            elif UNFINISHED.fullmatch(stream, at):
                break
            else:
                at += 1
        self._pending = stream[at:]

    def _apply(self, token):
        if token["text"]:
            self._print(token["text"])
        elif token["command"]:
            numbers = [int(number.partition(":")[0] or 0) for number in token["numbers"].split(";")]
            if not token["private"]:
                self._command(token["command"], *numbers)
            elif token["private"] == "?" and token["command"] in ("h", "l"):
                self._set_modes(numbers, token["command"] == "h")
        elif token["osc"]:
            kind, _, text = token["osc"].partition(";")
            if kind in ("0", "2"):
                self.title = text
        elif token["escape"]:
            self._escape(token["escape"])
        else:
            self._control(token["control"])

    def _print(self, text):
        for character in text:
            if self.x == self.columns:
                self.x = 0
                self._line_feed()
            self.grid[self.y][self.x] = character
            self.x += 1

    def _control(self, character):
        match character:
            case "\n":
                self._line_feed()
            case "\r":
                self.x = 0
            case "\b":
                self._go(self.x - 1, self.y)
            case "\t":
                self._go(self.x // 8 * 8 + 8, self.y)

    def _escape(self, name):
        match name:
            case "7":
                self._saved_cursor = (self.x, self.y)
            case "8":
                self._go(*self._saved_cursor)
            case "M" if self.y == self._top:
                self._scroll(self._top, -1)
            case "M":
                self._go(self.x, self.y - 1)

    def _command(self, name, first, second=0, *_):
        count, row = first or 1, self.grid[self.y]
        match name:
            case "A" | "B":
                self._go(self.x, self.y + (count if name == "B" else -count))
            case "C" | "D":
                self._go(self.x + (count if name == "C" else -count), self.y)
            case "G":
                self._go(count - 1, self.y)
            case "d":
                self._go(self.x, count - 1)
            case "H" | "f":
                self._go(second - 1, count - 1)
            case "J" if first < 3:
                self._command("K", first)
                rows = [slice(self.y + 1, None), slice(self.y), slice(None)][first]
                self.grid[rows] = self._blank(len(self.grid[rows]))
            case "K" if first < 3:
                self._erase([slice(self.x, None), slice(self.x + 1), slice(None)][first])
            case "X":
                self._erase(slice(self.x, self.x + count))
            case "P":
                row[self.x :] = (row[self.x + count :] + [" "] * count)[: self.columns - self.x]
            case "@":
                row[self.x :] = ([" "] * count + row[self.x :])[: self.columns - self.x]
            case "L" | "M":
                self._scroll(self.y, count if name == "M" else -count)
            case "S" | "T":
                self._scroll(self._top, count if name == "S" else -count)
            case "r":
                self._top, self._bottom = count - 1, min(second or self.rows, self.rows)
                self._go(0, 0)
            case "n" if first == 6:
                self.answer(f"\x1b[{self.y + 1};{self.x + 1}R")
            case "c":
                self.answer("\x1b[?62;22c")

    def _set_modes(self, modes, on):
        if 2004 in modes:
            self.bracketed_paste = on
        if 1049 in modes and on:
            self._main_screen = self._main_screen or (self.grid, self.x, self.y)
            self.grid = self._blank(self.rows)
        elif 1049 in modes and self._main_screen:
            (self.grid, self.x, self.y), self._main_screen = self._main_screen, None

    def _go(self, x, y):
        self.x, self.y = max(0, min(x, self.columns - 1)), max(0, min(y, self.rows - 1))

    def _line_feed(self):
        if self.y == self._bottom - 1:
            self._scroll(self._top, 1)
        else:
            self.y = min(self.y + 1, self.rows - 1)

    def _scroll(self, top, up):
        rows, blank = self.grid[top : self._bottom], self._blank(min(abs(up), self.rows))
        moved = (rows + blank)[len(blank) :] if up > 0 else (blank + rows)[: len(rows)]
        self.grid[top : self._bottom] = moved

    def _erase(self, cells):
        row = self.grid[self.y]
        row[cells] = " " * len(row[cells])

    def _blank(self, rows):
        return [[" "] * self.columns for _ in range(rows)]
