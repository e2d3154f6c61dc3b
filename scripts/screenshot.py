#!/usr/bin/env python3
"""Makes docs/viewer.svg from a real screen: an eval of Claude Code, opened in tmux.

Usage: scripts/screenshot.py [FILE], after scripts/test has installed what it needs.
"""

import html
import re
import sys
import tempfile
from collections.abc import Iterator
from dataclasses import dataclass, replace
from pathlib import Path

sys.path.insert(0, str(Path(__file__).resolve().parents[1] / "tests"))
from support.program import ROOT, Gatepost
from support.terminal import Terminal

COLUMNS, LINES = 100, 30
CELL_WIDTH, CELL_HEIGHT, MARGIN = 8.4, 18, 12
PAPER, INK = "#14171c", "#d8dde4"
COLOURS = {31: "#ff6b66", 32: "#6fd07f", 35: "#d99cf5", 36: "#5fcbdb"}


@dataclass(frozen=True)
class Look:
    ink: str = INK
    bold: bool = False
    dim: bool = False
    reverse: bool = False

    def after(self, code: int) -> "Look":
        changes = {1: {"bold": True}, 2: {"dim": True}, 7: {"reverse": True}, 39: {"ink": INK}}
        changes |= {number: {"ink": colour} for number, colour in COLOURS.items()}
        return replace(self, **changes.get(code, {})) if code else Look()


def runs(screen: str) -> Iterator[tuple[int, int, Look, str]]:
    """Each stretch of one look, with its line and column."""
    look = Look()
    for line, text in enumerate(screen.splitlines()):
        column = 0
        for codes, words in re.findall(r"\x1b\[([\d;]*)m|([^\x1b]+)", text):
            if words:
                yield line, column, look, words
                column += len(words)
                continue
            for code in codes.split(";"):
                look = look.after(int(code or 0))


def shapes(screen: str) -> Iterator[str]:
    for line, column, look, words in runs(screen):
        x, y = MARGIN + column * CELL_WIDTH, MARGIN + line * CELL_HEIGHT
        if look.reverse:
            size = f'width="{len(words) * CELL_WIDTH + 0.5:.1f}" height="{CELL_HEIGHT}"'
            yield f'<rect x="{x:.1f}" y="{y}" {size} fill="{look.ink}"/>'
        style = f'fill="{PAPER if look.reverse else look.ink}"'
        style += ' font-weight="bold"' * look.bold + ' opacity=".6"' * look.dim
        # Placing each piece keeps the columns straight in any font.
        for piece in re.finditer(r"[!-~]+(?: [!-~]+)*|\S", words):
            place = f'x="{x + piece.start() * CELL_WIDTH:.1f}" y="{y + 14}"'
            length = f'textLength="{len(piece[0]) * CELL_WIDTH:.1f}"'
            yield f"<text {place} {length} {style}>{html.escape(piece[0])}</text>"


def picture(screen: str) -> str:
    width, height = COLUMNS * CELL_WIDTH + 2 * MARGIN, LINES * CELL_HEIGHT + 2 * MARGIN
    return "\n".join(
        [
            f'<svg xmlns="http://www.w3.org/2000/svg" width="{width:.0f}" height="{height}"'
            ' font-family="DejaVu Sans Mono, Menlo, Consolas, monospace" font-size="14">',
            "<title>gatepost view: a timeline, and the receipt of a denied call</title>",
            f'<rect width="100%" height="100%" rx="8" fill="{PAPER}"/>',
            *shapes(screen),
            "</svg>\n",
        ]
    )


def capture(gatepost: Gatepost) -> str:
    tour = ROOT / "tests" / "viewer"
    results = gatepost.json("eval", tour / "tour.yaml", "--target", tour / "guarded.yaml")
    with Terminal(gatepost, COLUMNS, LINES) as terminal:
        terminal.view(results["results"][0]["trace"])
        terminal.wait_for("1 denied")
        terminal.press("d", "Enter")
        terminal.wait_for("✗ denied", "evidence")
        return terminal.screen(styled=True)


def main() -> None:
    with tempfile.TemporaryDirectory() as folder:
        screen = capture(Gatepost(folder))
    Path(sys.argv[1] if sys.argv[1:] else ROOT / "docs" / "viewer.svg").write_text(picture(screen))


if __name__ == "__main__":
    main()
