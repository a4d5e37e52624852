"""Writes a man page for every command, from its --help: man_pages.py FOLDER [EMULATOR...] PROGRAM."""

import re
import subprocess
import sys
from pathlib import Path

ENVIRONMENT = """.SH ENVIRONMENT
.TP
.B TENACE_HOME
Where queue managers live. By default it is $XDG_DATA_HOME/tenace, or ~/.local/share/tenace.
"""


def escape(text: str) -> str:
    return re.sub(r"(?m)^([.'])", r"\\&\1", text.replace("\\", r"\e").replace("-", r"\-"))


def entries(block: str) -> str:
    """An indented list of terms and their help, as roff."""
    pairs = [re.split(r"\s{2,}", entry.strip(), maxsplit=1) for entry in re.split(r"\n(?=  \S)", block)]
    return "".join(f".TP\n\\fB{escape(term)}\\fR\n{escape(' '.join(rest))}\n" for term, *rest in pairs)


def section(paragraph: str) -> str:
    title, _, rest = paragraph.partition("\n")
    if title in ("Positionals:", "Options:"):
        return f".SH {'ARGUMENTS' if title == 'Positionals:' else 'OPTIONS'}\n{entries(rest)}"
    return f".PP\n.nf\n{escape(paragraph)}\n.fi\n"


class Manual:
    def __init__(self, program: list[str], folder: Path) -> None:
        self.program = program
        self.folder = folder
        self.version = self.ask("--version").strip()

    def ask(self, *words: str) -> str:
        return subprocess.run([*self.program, *words], capture_output=True, text=True, check=True).stdout

    def write(self, name: str, summary: str, usage: str, body: str) -> None:
        (self.folder / f"{name}.1").write_text(
            f'.TH {escape(name.upper())} 1 "" "{self.version}" "Tenace"\n'
            f".SH NAME\n{escape(name)} \\- {escape(summary)}\n.SH SYNOPSIS\n{escape(usage)}\n{body}"
        )

    def write_command(self, command: str, name: str, summary: str) -> None:
        usage, *paragraphs = (
            self.ask(*command.split(), "--help").partition("Usage: ")[2].strip().split("\n\n")
        )
        lists = [text for text in paragraphs if text.startswith(("Positionals:", "Options:"))]
        notes = [text for text in paragraphs if text not in lists]
        body = "".join(map(section, lists)) + (".SH NOTES\n" if notes else "") + "".join(map(section, notes))
        self.write(name, summary, usage, body + ".SH SEE ALSO\n.BR tenace (1)\n")

    def write_all(self) -> None:
        own, _, ibm = self.ask("--help").partition("\nIBM's commands")
        index = ""
        for title, text, prefix in (("COMMANDS", own, "tenace-"), ("IBM'S COMMANDS", ibm, "")):
            index += f".SH {title}\n"
            for command, summary in re.findall(r"(?m)^  ([a-z0-9]+(?: [a-z]+)?) +(\S.*)", text):
                name = prefix + command.replace(" ", "-")
                self.write_command(command, name, summary)
                index += f".TP\n.BR {escape(name)} (1)\n{escape(summary)}\n"
        summary = "a queue manager for programs and scripts written for IBM MQ"
        self.write("tenace", summary, "tenace COMMAND [ARGUMENTS]", index + ENVIRONMENT)


if __name__ == "__main__":
    Path(sys.argv[1]).mkdir(parents=True, exist_ok=True)
    Manual(sys.argv[2:], Path(sys.argv[1])).write_all()
