#!/usr/bin/env python3
"""Writes the man pages: manual.py COMMANDS.json DOCS OUTPUT

Each command gets a page from its help, and each page of docs/ becomes one. Both are put into
Markdown that is shaped like a man page, and lowdown turns that into roff.
"""

import json
import re
import shutil
import subprocess
import sys
from pathlib import Path

FRONT_PAGE = "command-line"
FILE_FORMATS = {"events", "profiles", "routes", "scenarios", "targets", "traces"}
FOR_CONTRIBUTORS = {"architecture", "testing"}


def section_of(topic: str) -> int:
    return 5 if topic in FILE_FORMATS else 7


def reference(topic: str) -> str:
    return (
        "**gatepost**(1)" if topic == FRONT_PAGE else f"**gatepost-{topic}**({section_of(topic)})"
    )


def literal(text: str) -> str:
    return re.sub(r"([][\\`*_<>|~#&^$])", r"\\\1", text)


def definition(term: str, meaning: str) -> str:
    return f"{term}\n: {literal(meaning)}\n"


def command_page(command: dict, topics: dict[str, str]) -> str:
    parts = ["# SYNOPSIS", f"**gatepost {command['name']}** {literal(command['arguments'])}"]
    parts += ["# DESCRIPTION", literal(command["description"])]
    parts += ["# OPTIONS"] if command["options"] else []
    for option in command["options"]:
        flags = [f"-{letter}" for letter in option["short"]] + [f"--{option['long']}"]
        term = f"**{', '.join(flags)}** {literal(option['value'])}".strip()
        parts.append(definition(term, option["about"]))
    parts += ["# EXAMPLE", f"```\n{command['example']}\n```"]
    mention = re.compile(rf"gatepost {command['name']}\b")
    related = [topic for topic, text in topics.items() if mention.search(text)]
    parts += ["# SEE ALSO", ", ".join(map(reference, [FRONT_PAGE, *related]))]
    return "\n\n".join(parts)


def table_as_list(table: re.Match) -> str:
    """Tables of prose are unreadable at a terminal's width."""
    heading, _, *rows = (
        [cell.strip().replace("\\|", "|") for cell in re.split(r"(?<!\\)\|", line)[1:-1]]
        for line in table[0].splitlines()
    )
    entries = []
    for term, *cells in rows:
        labels = [f"{name}: " if name and len(cells) > 1 else "" for name in heading[1:]]
        pairs = zip(labels, cells, strict=False)
        meaning = "  \n    ".join(label + cell for label, cell in pairs if cell)
        entries.append(f"{term or '…'}\n: {meaning or '-'}\n")
    return "\n".join(entries)


def topic_page(text: str, topics: dict[str, str]) -> str:
    """Without its title and pictures, with headings a level up, and with links as references."""

    def link(found: re.Match) -> str:
        topic = found[2].partition("#")[0].removesuffix(".md")
        if topic in topics or topic == FRONT_PAGE:
            named = found[1].strip("`").endswith(".md")
            return reference(topic) if named else f"{found[1]} ({reference(topic)})"
        return found[0] if "://" in found[2] else found[1]

    def prose(part: str) -> str:
        part = re.sub(r"!\[[^]]*\]\([^)]*\)", "", part)
        part = re.sub(r"\[([^][]+)\]\(([^) ]+)\)", link, part)
        part = re.sub(r"(?m)(^\|.*\n){2,}", table_as_list, part)
        part = re.sub(r"(?m)^## (.*)", lambda found: f"# {found[1].upper()}", part)
        return re.sub(r"(?m)^#(##+ )", r"\1", part)

    parts = re.split(r"(?ms)(^```.*?^```$)", text.partition("\n")[2])
    body = "".join(part if part.startswith("```") else prose(part) for part in parts)
    return f"# DESCRIPTION\n{body}"


def front_page(program: dict, text: str, topics: dict[str, str]) -> str:
    parts = [
        "# SYNOPSIS",
        "**gatepost** COMMAND [ARGUMENTS]",
        topic_page(text, topics),
        "# COMMANDS",
    ]
    for command in program["commands"]:
        parts.append(definition(f"**gatepost-{command['name']}**(1)", command["summary"]))
    parts.append("# TOPICS")
    parts += [definition(reference(topic), title_of(page)) for topic, page in topics.items()]
    return "\n\n".join(parts)


def title_of(text: str) -> str:
    return text.partition("\n")[0].lstrip("# ").replace("`", "")


def main() -> None:
    description, docs, output = map(Path, sys.argv[1:])
    program = json.loads(description.read_text())
    topics = {
        path.stem: path.read_text(encoding="utf-8")
        for path in sorted(docs.glob("*.md"))
        if path.stem not in FOR_CONTRIBUTORS
    }
    front = topics.pop(FRONT_PAGE)

    def write(name: str, section: int, summary: str, body: str) -> None:
        options = ["-s", "-Tman", "--out-no-smarty", "--parse-no-super", "--parse-no-autolink"]
        options += ["--parse-no-metadata"]
        roff = subprocess.check_output(["lowdown", *options], input=body, encoding="utf-8")
        head = f'.TH {name.upper()} {section} "" "Gatepost {program["version"]}"\n'
        head += f".nh\n.ad l\n.SH NAME\n{name} \\- {summary}\n"
        path = output / f"man{section}" / f"{name}.{section}"
        path.write_text(head + roff[roff.index(".SH") :], encoding="utf-8")

    for section in (1, 5, 7):
        shutil.rmtree(output / f"man{section}", ignore_errors=True)
        (output / f"man{section}").mkdir()
    summary = "record, replay and test what AI-agent harnesses allow"
    write("gatepost", 1, summary, front_page(program, front, topics))
    for command in program["commands"]:
        write(f"gatepost-{command['name']}", 1, command["summary"], command_page(command, topics))
    for topic, text in topics.items():
        write(f"gatepost-{topic}", section_of(topic), title_of(text), topic_page(text, topics))


if __name__ == "__main__":
    main()
