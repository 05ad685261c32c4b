#!/usr/bin/python3
"""Writes a node's or a centre's message of the given kind, from docs/nodes.md and with none of the program's code."""

import struct
import subprocess
import sys
import zlib

NODE, CENTRE = 11, 22


def counted(data: bytes) -> bytes:
    return struct.pack("<I", len(data)) + data


def jpeg() -> bytes:
    command = "ffmpeg -v error -f lavfi -i color=red:32x16 -frames:v 1 -pix_fmt yuvj420p -f mjpeg -"
    return subprocess.run(command.split(), stdout=subprocess.PIPE, check=True).stdout


def body(kind: int) -> bytes:
    match kind:
        case 1:
            frame = struct.pack("<IIIdffHHBdH", NODE, 0, 7, 1234.5, 0.04, 0.25, 960, 540, 3, 1.8e9, 1)
            spot = struct.pack("<ff2eh3e2ehB", 10.5, 20.25, 1, 4, 0, 1.5, 300, -80, 2, 8, 0, 1)
            return frame + spot + struct.pack("<B5f", 1, 0.25, -0.5, 0, 0.0625, 0.125)
        case 2:
            return struct.pack("<IIddIIIB", NODE, CENTRE, 1.5, 99.5, CENTRE, 5, 3, 1) + counted(b"no lens")
        case 3:
            return struct.pack("<I", NODE) + counted(jpeg())
        case 4:
            crop = struct.pack("<iiiffB", 9, -3, 40, 10, 200, 2) + counted(zlib.compress(bytes(range(256)) * 4))
            return struct.pack("<IIH", NODE, CENTRE, 1) + crop
        case 5:
            return struct.pack("<IB", NODE, 1)
        case 6:
            return struct.pack("<IdBBd", CENTRE, 1.5, 0, 1, 60)
        case 7:
            mask = counted(zlib.compress(bytes([0b110, 0b10])))
            return struct.pack("<IBddBfBHH", CENTRE, 1, 12, 4, 1, 0.75, 1, 5, 2) + mask
        case 8:
            return struct.pack("<IHiIIff", CENTRE, 1, 9, NODE, 7, 10.5, 20.25)
    raise SystemExit(f"there is no kind {kind}")


if __name__ == "__main__":
    message = b"VN" + bytes([1, int(sys.argv[1])]) + body(int(sys.argv[1]))
    sys.stdout.buffer.write(message + struct.pack("<I", zlib.crc32(message)))
