"""Writes traces from docs/traces.md alone, for what no recorder would write or not fast enough."""

import fcntl
import json
import re
import zlib
from datetime import UTC, datetime
from pathlib import Path

import zstandard

FRAME_BYTES = 1 << 23
END_MARK = b"\x5e\x2a\x4d\x18\x08\0\0\0gatepost"
SPECIAL = re.compile(r'\\.|["\n]')
STAND_INS = {'"': "¨", "\n": "¶"}
NOON = datetime(2024, 3, 1, 12, tzinfo=UTC).timestamp()


def compact(value):
    return json.dumps(value, separators=(",", ":"))


def piece(part):
    """A range of the base as it is, and ASCII or JSON text as a literal."""
    if not isinstance(part, str):
        return compact(part)
    return '"' + SPECIAL.sub(lambda found: STAND_INS.get(found[0], found[0]), part) + '"'


class TraceFile:
    """Open, as far as readers can tell, until `close` or `abandon`. Events are a second apart."""

    def __init__(self, path, time=NOON, format=1):
        self.path = Path(path)
        self.path.parent.mkdir(parents=True, exist_ok=True)
        self.file = self.path.open("wb", buffering=0)
        fcntl.flock(self.file, fcntl.LOCK_EX)
        self.time, self.format = time, format
        self.seq = self.exchanges = self.calls = self.frame_len = 0
        self.compressor = zstandard.ZstdCompressor(level=6, write_checksum=True)
        self.frame = self.compressor.compressobj()

    def __enter__(self):
        return self

    def __exit__(self, *failure):
        self.close()

    def _write(self, fields, bodies=""):
        stamp = datetime.fromtimestamp(self.time + self.seq, UTC).strftime("%FT%T.000Z")
        self.seq += 1
        head = {} if self.frame_len else {"format": self.format, "highest_exchange": self.exchanges}
        line = (compact(head | {"seq": self.seq, "time": stamp} | fields)[:-1] + bodies).encode()
        line += b',\t"crc":"%08x"}\n' % zlib.crc32(line)
        flushed = self.frame.compress(line) + self.frame.flush(zstandard.COMPRESSOBJ_FLUSH_BLOCK)
        self.file.write(flushed)
        self.frame_len += len(line)
        if self.frame_len >= FRAME_BYTES:
            self._end_frame()

    def _end_frame(self):
        self.file.write(self.frame.flush())
        self.frame, self.frame_len = self.compressor.compressobj(), 0

    def add(self, kind, **fields):
        self._write({"kind": kind} | fields)

    def exchange(self, request, response, base=0, **fields):
        """Each body is a list of texts and of (offset, length) ranges of that of `base`."""
        number = self.exchanges + 1
        bodies = f',\t"stored_as":[{number},{base}]'
        for name, parts in (("request", request), ("response", response)):
            bodies += f',\t"{name}_body":[{",".join(map(piece, parts))}]'
        usual = {"method": "POST", "path": "/v1/messages", "status": 200}
        self._write({"kind": "exchange", "exchange": number} | usual | fields, bodies)
        self.exchanges = number
        return number

    def call(self, command, result="", verdict="allowed", name="shell", **receipt):
        """A call with its result and its receipt. Returns its id."""
        self.calls += 1
        call = {"call_id": f"call{self.calls}"}
        arguments = {"command": command}
        self.add("tool_call", exchange=self.exchanges, **call, name=name, arguments=arguments)
        self.add("tool_result", **call, text=result, error=verdict == "denied")
        self.add("gate", **call, verdict=verdict, **receipt)
        return call["call_id"]

    def remember(self, call_id, line, path="/home/user/NOTES.md"):
        diff = f"--- {path}\n+++ {path}\n@@ -0,0 +1,1 @@\n+{line}\n"
        self.add(
            "memory_write", path=path, tier="memory", change="modified", diff=diff, call_id=call_id
        )

    def abandon(self):
        """As a recorder that was killed leaves it."""
        self.file.close()

    def close(self):
        if self.file.closed:
            return
        if self.frame_len:
            self._end_frame()
        self.file.write(END_MARK)
        self.file.close()
