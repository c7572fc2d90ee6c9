"""TFRecord framing without TensorFlow: length, its checksum, payload, its checksum."""

import struct
from typing import IO

import google_crc32c

from vrdjax import limits
from vrdjax.errors import InputError

FRAMING_BYTES = 16


def _checksum(data: bytes) -> bytes:
    crc = google_crc32c.value(data)
    return struct.pack("<I", ((crc >> 15 | crc << 17) + 0xA282EAD8) & 0xFFFFFFFF)


def write_record(file: IO[bytes], payload: bytes) -> None:
    limits.require_at_most(len(payload), limits.VIDEO_BYTES, "bytes")
    length = struct.pack("<Q", len(payload))
    file.writelines([length, _checksum(length), payload, _checksum(payload)])


def payload_of(record: bytes) -> bytes:
    header = record[:12]
    if len(header) < 12:
        raise InputError("the file is cut short")
    if _checksum(header[:8]) != header[8:]:
        raise InputError("its length is corrupt")
    (length,) = struct.unpack("<Q", header[:8])
    if len(record) < length + FRAMING_BYTES:
        raise InputError("the file is cut short")
    payload = record[12 : 12 + length]
    if _checksum(payload) != record[12 + length : length + FRAMING_BYTES]:
        raise InputError("its contents are corrupt")
    return payload
