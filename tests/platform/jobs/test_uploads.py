import zipfile

import pytest
from django.core.files.uploadedfile import SimpleUploadedFile

from swaylab.errors import UserError
from swaylab.jobs import uploads


def pack(path, files):
    with zipfile.ZipFile(path, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, content in files.items():
            archive.writestr(name, content)


@pytest.mark.parametrize(
    "names",
    [
        ["votes.csv"],
        ["my data/votes.csv", "__MACOSX/my data/._votes.csv", ".DS_Store"],
        ["data\\", "data\\votes.csv", "desktop.ini"],
    ],
)
def test_tables_are_found_however_they_were_zipped(tmp_path, names):
    pack(tmp_path / "Data.ZIP", dict.fromkeys(names, ""))
    assert [path.name for path in uploads.unpack(tmp_path).iterdir()] == ["votes.csv"]


@pytest.mark.parametrize(("limit", "most"), [("BYTES", 1500), ("FILES", 1)])
def test_the_limits_hold_for_all_archives_together(tmp_path, monkeypatch, limit, most):
    monkeypatch.setattr(uploads, f"MAX_UNPACKED_{limit}", most)
    for name in "ab":
        pack(tmp_path / f"{name}.zip", {f"{name}.csv": "0" * 1000})
    with pytest.raises(UserError, match=r"With b\.zip, the upload unpacks to more than"):
        uploads.unpack(tmp_path)
    assert not (tmp_path / "b.csv").exists()


def test_a_damaged_archive_is_named(tmp_path):
    (tmp_path / "data.zip").write_text("voter,post")
    with pytest.raises(UserError, match=r"data\.zip is damaged"):
        uploads.unpack(tmp_path)


def test_a_name_is_stored_as_any_system_allows(tmp_path):
    path = uploads.store(SimpleUploadedFile("run 12:30?.csv", b"a"), tmp_path)
    assert (path.name, path.read_bytes()) == ("run 12_30_.csv", b"a")


def test_one_archive_does_not_overwrite_another(tmp_path):
    for name in "ab":
        pack(tmp_path / f"{name}.zip", {"votes.csv": name})
    with pytest.raises(UserError, match=r"has votes\.csv twice"):
        uploads.unpack(tmp_path)


def test_a_kept_upload_lasts_until_it_is_old(monkeypatch):
    first = uploads.keep(SimpleUploadedFile("bank.csv", b"a"))
    uploads.keep(SimpleUploadedFile("bank.csv", b"b"))
    assert uploads.kept(first).read_bytes() == b"a"
    monkeypatch.setattr(uploads, "KEPT_SECONDS", -1)
    uploads.keep(SimpleUploadedFile("bank.csv", b"c"))
    with pytest.raises(UserError, match="no longer kept"):
        uploads.kept(first)
