"""The MQI's constants and ctypes structures, built from the tables in headers/facts."""

import csv
import ctypes
import re
from pathlib import Path

FACTS = Path(__file__).parents[2] / "headers" / "facts"
INTEGERS = {"MQINT64": ctypes.c_int64, "MQHMSG": ctypes.c_int64}


def table(name):
    with (FACTS / f"{name}.tsv").open(encoding="ascii", newline="") as file:
        return list(csv.DictReader(file, delimiter="\t", quoting=csv.QUOTE_NONE))


def unescape(text):
    return re.sub(r"\\x(..)", lambda match: chr(int(match[1], 16)), text).encode("latin-1")


def constant(row):
    if row["form"] in ("dec", "hex"):
        return ctypes.c_int32(int(row["value"])).value
    return bytes([int(row["value"])]) if row["form"] == "char" else unescape(row["value"])


CONSTANTS = {row["name"]: constant(row) for row in table("constants")}


class Structure(ctypes.Structure):
    """Starts with its default values. MQCHAR fields read as str without padding, MQBYTE fields as bytes."""

    defaults = b""
    lengths = {}

    def __init__(self, **fields):
        super().__init__()
        ctypes.memmove(ctypes.addressof(self), self.defaults, len(self.defaults))
        self.set(**fields)

    def set(self, **fields):
        for name, value in fields.items():
            if not hasattr(type(self), name):
                raise AttributeError(f"{type(self).__name__} has no field {name}")
            setattr(self, name, value)
        return self

    def packed(self):
        """The bytes of this structure's version."""
        return bytes(self)[: self.lengths.get(getattr(self, "Version", None))]


def array_field(offset, size, is_text):
    def read(self):
        data = ctypes.string_at(ctypes.addressof(self) + offset, size)
        return data.split(b"\0")[0].decode("latin-1").rstrip(" ") if is_text else data

    def write(self, value):
        data = value.encode() if isinstance(value, str) else bytes(value)
        assert len(data) <= size, f"{value!r} is longer than its field"
        ctypes.memmove(ctypes.addressof(self) + offset, data.ljust(size, b" " if is_text else b"\0"), size)

    return property(read, write)


def default_bytes(row, known):
    kind, _, value = row["default"].partition(":")
    size = int(row["size"])
    if kind == "text":
        return unescape(value).ljust(size, b"\0")
    if row["ctype"] in known:
        return known[row["ctype"]].defaults
    if kind == "int" or value == "0":
        return int(value).to_bytes(size, "little", signed=True)
    if kind == "ints":
        return b"".join(int(part).to_bytes(4, "little", signed=True) for part in value.split(","))
    return bytes(size)


def make_structure(summary, rows, known):
    members, fields, defaults = {}, [], bytearray(int(summary["size"]))
    for row in rows:
        name, ctype, offset, size = row["field"], row["ctype"], int(row["offset"]), int(row["size"])
        defaults[offset : offset + size] = default_bytes(row, known)
        if ctype in known:
            fields.append((name, known[ctype]))
        elif ctype.startswith(("MQCHAR", "MQBYTE")):
            fields.append(("_" + name, ctypes.c_ubyte * size))
            members[name] = array_field(offset, size, ctype.startswith("MQCHAR"))
        elif ctype.startswith("P") or ctype in ("MQPTR", "MQHCONFIG"):
            fields.append((name, ctypes.c_void_p))
        else:
            integer, count = INTEGERS.get(ctype, ctypes.c_int32), int(row["count"])
            fields.append((name, integer * count if count else integer))
    pairs = re.findall(r"(\d+)=(\d+)", summary["version_lengths"])
    members.update(_fields_=fields, defaults=bytes(defaults), lengths={int(v): int(n) for v, n in pairs})
    made = type(summary["struct"], (Structure,), members)
    assert ctypes.sizeof(made) == len(defaults), summary["struct"]
    return made


def make_structures():
    rows, known = table("structs"), {}
    for summary in sorted(table("struct_sizes"), key=lambda row: row["struct"] != "MQCHARV"):
        name = summary["struct"]
        known[name] = make_structure(summary, [row for row in rows if row["struct"] == name], known)
    return known


STRUCTURES = make_structures()
