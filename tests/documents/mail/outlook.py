"""Writing Outlook's MSG files, which no library does."""

import struct

_FREE, _END, _FAT = 0xFFFFFFFF, 0xFFFFFFFE, 0xFFFFFFFD


def item(properties, *attachments, header=32, encoding=None):
    """A message's or an attachment's storage. With an `encoding`, its texts have 8 bits."""
    storage, table = {}, bytes(header)
    for pid, value in properties.items():
        if isinstance(value, int):
            table += struct.pack("<HHIQ", 0x40 if value >= 2**32 else 3, pid, 0, value)
            continue
        kind = {bytes: 0x102, dict: 0xD, str: 0x1E if encoding else 0x1F}[type(value)]
        stored = f"{value}\0".encode(encoding or "utf-16-le") if isinstance(value, str) else value
        storage[f"__substg1.0_{pid:04X}{kind:04X}"] = stored
        table += struct.pack("<HHIQ", kind, pid, 0, len(stored))
    numbered = {f"__attach_version1.0_#{number:08X}": one for number, one in enumerate(attachments)}
    return {**storage, **numbered, "__properties_version1.0": table}


def attached(name, content, more=None, **options):
    """`content` is a file's bytes, or an `item` with a header of 24."""
    method = 5 if isinstance(content, dict) else 1
    return item({0x3707: name, 0x3701: content, 0x3705: method, **(more or {})}, header=8, **options)


def msg(root):
    """A compound file with sectors of 512 bytes, and siblings chained to the right."""
    big, small, entries = _Sectors(512), _Sectors(64), []

    def add(name, content):
        entry = {"name": name, "right": _FREE, "child": _FREE, "start": _END, "size": 0, "type": 1}
        entries.append(entry)
        if isinstance(content, bytes):
            entry |= {"type": 2, "size": len(content)}
            entry["start"] = (small if len(content) < 4096 else big).add(content)
            return entry
        before, link = entry, "child"
        for inner in sorted(content, key=lambda one: (len(one), one.upper())):
            before[link] = len(entries)
            before, link = add(inner, content[inner]), "right"
        return entry

    add("Root Entry", root).update(type=5, start=big.add(small.data), size=len(small.data))
    small_table = big.add(_table(small.chain))
    directory = big.add(b"".join(map(_entry, entries)))
    tables = list(range(len(big.chain), len(big.chain) + len(big.chain) // 127 + 1))
    header = b"\xd0\xcf\x11\xe0\xa1\xb1\x1a\xe1" + struct.pack("<16x5H10x", 0x3E, 3, 0xFFFE, 9, 6)
    header += struct.pack(
        "<8I", len(tables), directory, 0, 4096, small_table, -(-len(small.chain) // 128), _END, 0
    )
    return header + _table(tables)[:436] + big.data + _table(big.chain + [_FAT] * len(tables))


class _Sectors:
    def __init__(self, size):
        self.size, self.data, self.chain = size, b"", []

    def add(self, data):
        if not data:
            return _END
        start, count = len(self.chain), -(-len(data) // self.size)
        self.data += data.ljust(count * self.size, b"\0")
        self.chain += [*range(start + 1, start + count), _END]
        return start


def _table(numbers):
    return b"".join(struct.pack("<I", number) for number in numbers + [_FREE] * (-len(numbers) % 128))


def _entry(entry):
    name = f"{entry['name']}\0".encode("utf-16-le")
    links = _FREE, entry["right"], entry["child"]
    return struct.pack(
        "<64sHBB3I36xIQ", name, len(name), entry["type"], 1, *links, entry["start"], entry["size"]
    )
