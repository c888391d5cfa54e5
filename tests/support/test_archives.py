"""The one reader of `.npz` files takes no memory on an archive's word alone."""

import io
import zipfile

import numpy as np
import pytest

from superfarmer_math.support.errors import BadInput, TooLarge
from superfarmer_math.support.files import read_arrays


def npy(array):
    np.save(file := io.BytesIO(), array)
    return file.getvalue()


def archive(members, packing=zipfile.ZIP_STORED):
    with zipfile.ZipFile(file := io.BytesIO(), "w", packing) as packed:
        for name, data in members.items():
            packed.writestr(name, data)
    return file.getvalue()


def read(data):
    return read_arrays(io.BytesIO(data), 100_000, BadInput)


ONES = npy(np.ones(32))
HUGE = ONES.replace(b"(32,), }" + b" " * 12, b"(32000000000000,), }")


@pytest.mark.parametrize("packing", [zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED])
def test_arrays_read_back(packing):
    arrays = read(archive({"ones.npy": ONES, "text.npy": npy("owca")}, packing))
    assert {name: arrays[name].tolist() for name in arrays} == {"ones": [1] * 32, "text": "owca"}


@pytest.mark.parametrize(
    ("data", "error", "message"),
    [
        (b"", BadInput, "no .npz file"),
        (ONES, BadInput, "no .npz file"),
        (archive({"a.npy": ONES})[:-30], BadInput, "the archive says"),
        (archive({"a.npy": ONES}).replace(b"\xf0?", b"\xf1?", 1), BadInput, "CRC"),
        (archive({"a.npy": b"plain text"}), BadInput, "the archive says"),
        (archive({"a.npy": ONES, "a": ONES}), BadInput, "two arrays of one name"),
        (archive({"a.npy": HUGE}), BadInput, "not as long as it claims"),
        (archive({"a.npy": npy(np.array([{}]))}), BadInput, "'a'"),
        (archive({"a.npy": ONES}, zipfile.ZIP_BZIP2), BadInput, "claims more bytes"),
        (bytes(100_001), TooLarge, "100,001 bytes"),
        (archive({"a.npy": bytes(200_000)}, zipfile.ZIP_DEFLATED), TooLarge, "unpacks"),
        (archive(dict.fromkeys(map(str, range(101)), b"")), TooLarge, "101 members"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_bad_archive_is_refused_with_the_cause(data, error, message):
    with pytest.raises(error, match=message):
        read(data)
