#!/usr/bin/env python3
"""Writes the MQI headers from the tables in facts/. Usage: generate.py OUTPUT_FOLDER"""

import csv
import re
import sys
from collections.abc import Iterable, Iterator
from functools import cache
from pathlib import Path

Row = dict[str, str]

FACTS = Path(__file__).parent / "facts"
PURPOSES = {
    "cmqc.h": "The Message Queue Interface",
    "cmqxc.h": "Channel definitions and exits",
    "cmqcfc.h": "Programmable command formats",
    "cmqbc.h": "The administration interface",
    "cmqstrc.h": "The names of MQI constants",
    "cmqpsc.h": "The words of queued publish/subscribe commands",
}


@cache
def table(name: str) -> list[Row]:
    with (FACTS / f"{name}.tsv").open(encoding="ascii", newline="") as file:
        return list(csv.DictReader(file, delimiter="\t", quoting=csv.QUOTE_NONE))


def rows_of(name: str, header: str) -> list[Row]:
    return [row for row in table(name) if row["header"] == header]


def grouped(rows: Iterable[Row], column: str) -> dict[str, list[Row]]:
    groups: dict[str, list[Row]] = {}
    for row in rows:
        groups.setdefault(row[column], []).append(row)
    return groups


def unescape(text: str) -> bytes:
    return re.sub(r"\\x(..)", lambda match: chr(int(match[1], 16)), text).encode("latin-1")


def spell_byte(byte: int) -> str:
    # Octal escapes end after three digits, so a following digit cannot join them.
    return chr(byte) if 0x20 <= byte < 0x7F and chr(byte) not in "\\\"'?" else f"\\{byte:03o}"


def character_list(data: bytes) -> str:
    return ",".join(f"'{spell_byte(byte)}'" if byte < 0x80 else hex(byte) for byte in data)


def integer(text: str) -> str:
    return f"({text})" if text.startswith("-") else text


def constant_value(row: Row) -> str:
    form, value = row["form"], row["value"]
    if form == "dec":
        return integer(value)
    if form == "hex":
        return f"0x{int(value):08X}"
    if form == "char":
        return character_list(bytes([int(value)]))
    if form == "array":
        return character_list(unescape(value))
    return '"' + "".join(map(spell_byte, unescape(value))) + '"'


def field_default(field: Row, default: str) -> str:
    kind, _, value = default.partition(":")
    if kind == "null":
        return "NULL"
    if kind == "ptr":
        return f'(MQPTR)"{value}"'
    if kind == "int":
        return integer(value)
    if kind in ("ints", "struct"):
        return "{" + value + "}"
    characters = character_list(unescape(value) or b"\0")
    is_single = field["ctype"] in ("MQCHAR", "MQBYTE") and field["count"] == "0"
    return characters if is_single else "{" + characters + "}"


def initialiser(macro: str, fields: list[Row], defaults: list[Row]) -> str:
    values = (field_default(field, row["default"]) for field, row in zip(fields, defaults, strict=True))
    return f"#define {macro} \\\n  " + ", \\\n  ".join(values)


def functions(header: str, kind: str) -> Iterator[str]:
    rows = (row for row in rows_of("calls", header) if row["kind"] == kind)
    for name, parameters in grouped(rows, "function").items():
        signature = ", ".join(f"{row['ctype']} {row['parameter']}" for row in parameters)
        yield f"{'typedef ' if kind == 'function_type' else ''}void MQENTRY {name}({signature});"


def type_names(header: str) -> Iterator[str]:
    function_types = {row["function"] for row in table("calls")}
    after_functions = []
    for row in sorted(rows_of("typedefs", header), key=lambda row: row["kind"] != "macro"):
        name, kind, base = row["name"], row["kind"], row["base"]
        if kind == "macro":
            if not name.endswith("_INCLUDED"):
                yield f"#ifndef {name}\n#define {name} {'' if base == '-' else base}\n#endif"
            continue
        declarator = {"pointer": f"*{name}", "array": f"{name}[{row['count']}]"}.get(kind, name)
        if base in function_types:
            after_functions.append(f"typedef {base} {declarator};")
        else:
            yield f"typedef {base} {declarator};"
    yield from functions(header, "function_type")
    yield from after_functions


def structures(header: str) -> Iterator[str]:
    fields_of = grouped(table("structs"), "struct")
    for row in rows_of("struct_sizes", header):
        name, fields = row["struct"], fields_of[row["struct"]]
        yield f"\nstruct tag{name} {{"
        for field in fields:
            extent = "" if field["count"] == "0" else f"[{field['count']}]"
            yield f"  {field['ctype']} {field['field']}{extent};"
        yield "};"
        if row["initialiser"] != "-":
            yield initialiser(row["initialiser"], fields, fields)
        # A negative array size is the compile-time check that every C and C++ standard has.
        checks = [f"sizeof({name}) == {row['size']}"]
        checks += [f"offsetof({name}, {field['field']}) == {field['offset']}" for field in fields]
        yield f"typedef char tenace_layout_of_{name}[(\n  " + " &&\n  ".join(checks) + ") ? 1 : -1];"
    for macro, defaults in grouped(rows_of("initialisers", header), "macro").items():
        yield initialiser(macro, fields_of[defaults[0]["struct"]], defaults)


def name_helpers() -> Iterator[str]:
    for function, rows in grouped(table("strtables"), "function").items():
        yield f"\nstatic __inline__ char *{function}(MQLONG value) {{\n  switch (value) {{"
        for row in rows:
            yield f'    case (MQLONG){integer(row["value"])}: return (char *)"{row["name"]}";'
        yield '    default: return (char *)"";\n  }\n}'
    numbers = [row for row in table("constants") if row["form"] in ("dec", "hex")]
    by_value = sorted(numbers, key=lambda row: int(row["value"]))
    for name, rows in (("MQI_BY_NAME_STR", numbers), ("MQI_BY_VALUE_STR", by_value)):
        yield f"\nstruct {name} {{ char *name; MQLONG value; }};"
        yield f"__attribute__((unused)) static const struct {name} {name}[] = {{"
        yield from (f'  {{(char *)"{row["name"]}", (MQLONG){integer(row["value"])}}},' for row in rows)
        yield '  {(char *)"", 0}\n};'


def pubsub_names() -> Iterator[str]:
    for row in table("pubsub_names"):
        name, value = row["name"], row["value"]
        forms = {
            "plain": {},
            "word": {"_B": f" {value} "},
            "element": {"_B": f"<{value}>", "_E": f"</{value}>"},
        }[row["kind"]]
        yield from (f'#define {name}{suffix} "{text}"' for suffix, text in {"": value, **forms}.items())


def header_lines(header: str) -> Iterator[str]:
    guard = header.removeprefix("c").removesuffix(".h").upper() + "_INCLUDED"
    yield f"/* {header}: {PURPOSES[header]}, for 64-bit Linux."
    yield "   Generated by Tenace (Apache-2.0), which is not affiliated with IBM. */"
    yield f"#ifndef {guard}\n#define {guard}\n"
    yield "#include <stddef.h>" if header == "cmqc.h" else '#include "cmqc.h"'
    yield '\n#ifdef __cplusplus\nextern "C" {\n#endif\n'
    yield from (f"#define {row['name']} {constant_value(row)}" for row in rows_of("constants", header))
    yield from type_names(header)
    yield from structures(header)
    yield from functions(header, "function")
    if header == "cmqstrc.h":
        yield from name_helpers()
    if header == "cmqpsc.h":
        yield from pubsub_names()
    yield "\n#ifdef __cplusplus\n}\n#endif\n#endif"


def main() -> None:
    if len(sys.argv) != 2:
        sys.exit(__doc__)
    folder = Path(sys.argv[1])
    folder.mkdir(parents=True, exist_ok=True)
    for header in PURPOSES:
        (folder / header).write_text("\n".join(header_lines(header)) + "\n", encoding="ascii")


if __name__ == "__main__":
    main()
