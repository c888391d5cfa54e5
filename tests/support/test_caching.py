"""The cache of compiled kernels, and the digest of the source that keys it."""

import shutil

import numba
import numpy as np
import platformdirs
import pytest

from superfarmer_math.support import caching, compiling

digest_of = caching.source_digest.__wrapped__


@pytest.fixture
def start(tmp_path, monkeypatch):
    """Runs a kernel as a new process would: its answer, and whether it had to be compiled."""
    monkeypatch.setattr(compiling, "PACKAGE", tmp_path / "superfarmer_math")
    (tmp_path / "superfarmer_math").mkdir()
    monkeypatch.setattr(caching, "users_folder", lambda: tmp_path / "system")
    monkeypatch.setattr(numba.config, "CACHE_DIR", "")
    monkeypatch.setenv("SUPERFARMER_CACHE", str(tmp_path / "user"))

    def run(constant=1, argument=1):
        monkeypatch.setattr(compiling, "source_digest", lambda: caching.short_digest(constant))
        module = {"__name__": compiling.__name__, "CONSTANT": constant}
        exec("def plus(x): return x + CONSTANT", module)
        plus = compiling.kernel(module["plus"])
        return plus(argument), not plus.stats.cache_hits

    return run


def test_a_kernel_is_compiled_once_for_each_signature(start):
    assert [start(), start(argument=0.5)] == [(2, True), (1.5, True)]
    assert [start(), start(argument=0.5)] == [(2, False), (1.5, False)]


def test_a_new_release_replaces_the_old_kernels(start, tmp_path):
    assert [start(1), start(2), start(2)] == [(2, True), (3, True), (3, False)]
    assert len(list(tmp_path.rglob("kernel-*"))) == 1


def test_a_new_release_removes_what_a_killed_process_left(start, tmp_path):
    start(1)
    (kernel,) = tmp_path.rglob("kernel-*")
    (draft := kernel.with_name(f".{'0' * 16}.part")).touch()
    start(1, argument=0.5)
    assert draft.exists()  # Another process may still be writing it.
    start(2)
    assert not draft.exists()


def test_a_spoilt_kernel_is_compiled_again(start, tmp_path):
    start()
    (path,) = tmp_path.rglob("kernel-*")
    whole = path.read_bytes()
    for at in np.linspace(0, len(whole) - 1, 4, dtype=int):
        for spoilt in whole[:at], whole[:at] + bytes([whole[at] ^ 1]) + whole[at + 1 :]:
            path.write_bytes(spoilt)
            assert [start(), start()] == [(2, True), (2, False)]


def test_the_kernels_of_a_deleted_installation_go(start, tmp_path, monkeypatch):
    for name in "deleted", "kept", "new":
        (tmp_path / name).mkdir()
        monkeypatch.setattr(compiling, "PACKAGE", tmp_path / name)
        if name == "new":
            (tmp_path / "deleted").rmdir()
        assert start() == (2, True)
    assert len(list((tmp_path / "user").iterdir())) == 2
    monkeypatch.setattr(compiling, "PACKAGE", tmp_path / "kept")
    assert start() == (2, False)


def test_the_usual_folder_is_that_of_platformdirs(monkeypatch):
    monkeypatch.delenv("SUPERFARMER_CACHE")
    assert caching.folder() == platformdirs.user_cache_path("superfarmer_math", appauthor=False)


def test_a_seal_holds_for_one_name_and_one_source(tmp_path, monkeypatch):
    caching.write_sealed(path := tmp_path / "one", b"content")
    assert caching.read_sealed(path) == b"content"
    assert caching.read_sealed(shutil.copy(path, tmp_path / "two")) is None
    monkeypatch.setattr(caching, "source_digest", lambda: "another")
    assert caching.read_sealed(path) is None


def test_kernels_go_to_the_cache_folder_and_never_into_the_package(start, tmp_path, monkeypatch):
    for setting, place in (str(tmp_path / "user"), "user"), ("off", "system"):
        monkeypatch.setenv("SUPERFARMER_CACHE", setting)
        assert [start(), start()] == [(2, True), (2, False)]
        assert list((tmp_path / place).rglob("kernel-*"))
    (tmp_path / "file").touch()  # No folder can be made in a file.
    monkeypatch.setenv("SUPERFARMER_CACHE", str(tmp_path / "file"))
    assert [start(), start()] == [(2, True), (2, True)]
    assert not list((tmp_path / "superfarmer_math").iterdir())
    monkeypatch.setattr(numba.config, "CACHE_DIR", str(tmp_path / "chosen"))
    assert [start(), start()] == [(2, True), (2, False)]
    assert list((tmp_path / "chosen").rglob("kernel-*"))


def test_the_digest_follows_every_module_but_not_the_packages_place(tmp_path):
    copy = shutil.copytree(
        caching.PACKAGE, tmp_path / "copy", ignore=shutil.ignore_patterns("__pycache__")
    )
    assert (copy / "py.typed").exists()
    assert digest_of(copy) == digest_of(caching.PACKAGE)
    seen = [digest_of(part := copy / "cli")]  # A few modules, at two depths.
    for path in part.rglob("*.py"):
        path.write_bytes(path.read_bytes() + b"\n")
        seen.append(digest_of(part))
    assert len(set(seen)) == len(seen) > 2


def test_without_source_nothing_is_trusted(tmp_path):
    assert digest_of(tmp_path) != digest_of(tmp_path)
