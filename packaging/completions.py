#!/usr/bin/env python3
"""Prints a shell's completions: completions.py bash|zsh|fish COMMANDS.json

What a value may be is read from its name in the command's help: FILE, VERDICT, any|looser.
"""

import json
import re
import shlex
import sys
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

FILE_NAMES = {"DIR", "FILE", "PATH", "TRACE", "COMMAND"}
HELP = {"long": "help", "short": "h", "value": "", "about": "show the options and an example"}


@dataclass
class Values:
    words: list[str]
    files: bool

    def __str__(self) -> str:
        return " ".join(self.words)


def values_of(program: dict, usage: str) -> Values:
    """For an option's value, or for a usage line."""
    usage = re.sub(r"\[?--?[a-z][a-z-]*( [A-Za-z:|]+)?", "", usage)
    names = set(re.findall(r"[A-Z]+", usage))
    words = [
        word for found in re.findall(r"[a-z]+(?:\|[a-z]+)+", usage) for word in found.split("|")
    ]
    targets = names & {"T", "TARGET", "A", "B"} and "DIR" not in names
    if targets:
        words += [*program["harnesses"], "bare"]
    if "SCENARIO" in names:
        words += sorted({name.split("/")[0] for name in program["scenarios"]})
        words += program["scenarios"]
    if "VERDICT" in names:
        words += program["verdicts"]
    return Values(words, bool(targets or names & (FILE_NAMES | {"SCENARIO"})))


def options_of(program: dict, command: dict) -> Iterator[tuple[dict, list[str], Values]]:
    """Each with its spellings and its values."""
    for option in [*command["options"], HELP]:
        flags = [f"--{option['long']}"] + [f"-{letter}" for letter in option["short"]]
        if option["long"] == "harness":
            yield option, flags, Values(program["harnesses"], files=False)
        else:
            yield option, flags, values_of(program, option["value"])


def bash(program: dict) -> Iterator[str]:
    def offer(values: Values) -> str:
        return f"words='{values}' files={'yes' if values.files else 'no'}"

    names = " ".join(command["name"] for command in program["commands"])
    yield "_gatepost() {"
    yield "    local words='' files=no previous=$3"
    yield "    [[ $previous != = ]] || previous=${COMP_WORDS[COMP_CWORD - 2]}"
    yield "    if ((COMP_CWORD == 1)); then"
    yield f"        words='{names} --help --version'"
    yield "    else"
    yield '        case "${COMP_WORDS[1]} $previous $2" in'
    for command in program["commands"]:
        name, every_flag = command["name"], []
        for option, flags, values in options_of(program, command):
            every_flag.append(flags[0])
            if option["value"]:
                patterns = " | ".join(f"'{name} {flag} '*" for flag in flags)
                yield f"        {patterns}) {offer(values)} ;;"
        yield f"        '{name} '*' -'*) words='{' '.join(every_flag)}' ;;"
        yield f"        '{name} '*) {offer(values_of(program, command['arguments']))} ;;"
    yield "        esac"
    yield "    fi"
    yield '    mapfile -t COMPREPLY < <(compgen -W "$words" -- "$2")'
    yield "    [[ $files == yes ]] || return 0"
    yield "    compopt -o filenames 2>/dev/null"
    yield '    mapfile -t -O "${#COMPREPLY[@]}" COMPREPLY < <(compgen -f -- "$2")'
    yield "}"
    yield "complete -F _gatepost gatepost"


def zsh(program: dict) -> Iterator[str]:
    def action(values: Values) -> str:
        if values.words and values.files:
            return f"{{compadd {values}; _files}}"
        return "_files" if values.files else f"({values})" if values.words else " "

    def escaped(text: str) -> str:
        return re.sub(r"([][:\\])", r"\\\1", text)

    yield "#compdef gatepost"
    yield "if ((CURRENT == 2)); then"
    yield "    local -a subcommands=("
    for command in program["commands"]:
        yield "        " + shlex.quote(f"{command['name']}:{command['summary']}")
    yield "    )"
    yield "    _describe command subcommands"
    yield "    return"
    yield "fi"
    yield "shift words"
    yield "((CURRENT--))"
    yield "case $words[1] in"
    for command in program["commands"]:
        yield f"{command['name']}) _arguments -S \\"
        for option, flags, values in options_of(program, command):
            value = f":{escaped(option['value'])}:{action(values)}" if option["value"] else ""
            for flag in flags:
                joint = ("=" if flag.startswith("--") else "+") if value else ""
                spec = f"*{flag}{joint}[{escaped(option['about'])}]{value}"
                yield f"    {shlex.quote(spec)} \\"
        rest = action(values_of(program, command["arguments"]))
        yield f"    {shlex.quote(f'*:argument:{rest}')} ;;"
    yield "esac"


def fish(program: dict) -> Iterator[str]:
    def line(condition: str, *words: str) -> str:
        return shlex.join(["complete", "-c", "gatepost", "-n", condition, *words])

    def offer(values: Values) -> list[str]:
        return ["-F" if values.files else "-f", "-a", str(values)]

    yield "function __gatepost_is"
    yield '    set -l words (commandline -opc); test "$words[2]" = "$argv[1]"'
    yield "end"
    for command in program["commands"]:
        chosen = f"__gatepost_is {command['name']}"
        yield line("__gatepost_is", "-f", "-a", command["name"], "-d", command["summary"])
        yield line(chosen, *offer(values_of(program, command["arguments"])))
        for option, _, values in options_of(program, command):
            short = ["-s", option["short"]] if option["short"] else []
            value = ["-r", *offer(values)] if option["value"] else []
            yield line(chosen, "-l", option["long"], *short, *value, "-d", option["about"])


def main() -> None:
    shell, description = sys.argv[1:]
    write = {"bash": bash, "zsh": zsh, "fish": fish}[shell]
    print(*write(json.loads(Path(description).read_text())), sep="\n")


if __name__ == "__main__":
    main()
