import json

import pytest

from viewshift.common.errors import ViewshiftError
from viewshift.common.store import Format, manifest_path, replacing

FORM = Format("thing", 1)


@pytest.fixture
def stored(tmp_path):
    path = tmp_path / "thing.bin"
    path.write_bytes(b"content")
    FORM.seal(path, {"size": 7}, {})
    return path


def test_a_sealed_file_opens(stored):
    assert FORM.check(stored)["about"] == {"size": 7}


@pytest.mark.parametrize(
    "spoil",
    [
        lambda path: path.write_bytes(b"cont"),
        lambda path: path.write_bytes(b"kontent"),
        lambda path: path.unlink(),
        lambda path: manifest_path(path).unlink(),
        lambda path: manifest_path(path).write_text('{"kind": "thi'),
        lambda path: manifest_path(path).write_text("[]"),
    ],
)
def test_damage_is_refused_by_name(stored, spoil):
    spoil(stored)
    with pytest.raises(ViewshiftError, match="thing.bin"):
        FORM.check(stored)


def test_a_later_format_is_refused(stored):
    manifest = json.loads(manifest_path(stored).read_text())
    manifest_path(stored).write_text(json.dumps(manifest | {"format_version": 2}))
    with pytest.raises(
        ViewshiftError, match="is thing format 2; this viewshift reads thing format 1"
    ):
        FORM.check(stored)


def test_a_failed_write_keeps_the_old_file(stored):
    with pytest.raises(RuntimeError), replacing(stored) as scratch:
        scratch.write_bytes(b"half")
        raise RuntimeError
    assert stored.read_bytes() == b"content"
    assert len(list(stored.parent.iterdir())) == 2
