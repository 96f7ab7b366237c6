"""`uri` reads what is under the configured prefixes, and nothing else."""

import pytest

from nearword.errors import Forbidden, InvalidInput, TooLarge
from nearword.storage.corpora import Corpora
from nearword.storage.local import FolderStore


@pytest.fixture
def corpora(tmp_path):
    for name in ("in/a.txt", "in/day/b.txt", "in/day/_SUCCESS", "in/.git/c", "inside/secret", "out/secret"):
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / name).write_text(name)
    return Corpora([f"file://{tmp_path}/in"], FolderStore(tmp_path / "data", 0), 100)


def read(corpora, tmp_path, *uris):
    return [file.path.read_text() for file in corpora.copy(uris, tmp_path / "copy")]


def test_files_folders_and_links_that_stay_inside(corpora, tmp_path):
    assert read(corpora, tmp_path, f"file://{tmp_path}/in/") == ["in/a.txt", "in/day/b.txt"]
    (tmp_path / "in/latest").symlink_to("day")
    uris = f"{tmp_path}/in/latest", f"{tmp_path}/in/day/../a.txt"
    assert read(corpora, tmp_path, *uris) == ["in/day/b.txt", "in/a.txt"]


def test_a_linked_subfolder_is_read_once_or_refused(corpora, tmp_path):
    (tmp_path / "in/night").mkdir()
    for name, target in {"night/linked": "../day", "night/loop": ".", "night/twice": "../day"}.items():
        (tmp_path / "in" / name).symlink_to(target)
    assert read(corpora, tmp_path, f"{tmp_path}/in/night") == ["in/day/b.txt"]
    (link := tmp_path / "in/night/more").symlink_to(tmp_path / "out")
    with pytest.raises(Forbidden, match="night/more"):
        read(corpora, tmp_path, f"{tmp_path}/in/night")
    for broken in ("absent", "more"):
        link.unlink()
        link.symlink_to(broken)
        with pytest.raises(InvalidInput, match="night/more"):
            read(corpora, tmp_path, f"{tmp_path}/in/night")


@pytest.mark.parametrize(
    "uri",
    [
        "file://{}/in/../out/secret",
        "file://{}/inside/secret",
        "{}/in/to-file",
        "{}/in/to-folder/secret",
        "{}/in/to-folder/../out/secret",
        "{}/in",
        "{}",
        "{}/in/a.txt\0",
        "in/a.txt",
        "http:/{}/in/a.txt",
    ],
)
def test_nothing_leads_out(corpora, tmp_path, uri):
    (tmp_path / "in/to-file").symlink_to(tmp_path / "out/secret")
    (tmp_path / "in/to-folder").symlink_to(tmp_path / "out")
    with pytest.raises(Forbidden):
        read(corpora, tmp_path, uri.format(tmp_path))


def test_a_link_that_appears_after_the_check_is_not_followed(corpora, tmp_path, monkeypatch):
    def swap(_):
        (tmp_path / "in/day").rename(tmp_path / "in/old")
        (tmp_path / "out/secret").rename(tmp_path / "out/b.txt")
        (tmp_path / "in/day").symlink_to(tmp_path / "out")

    monkeypatch.setattr(corpora.store, "check_space", swap)  # it comes between checking and copying
    with pytest.raises(InvalidInput):
        read(corpora, tmp_path, f"{tmp_path}/in/day/b.txt")


def test_missing_and_oversized_corpora(corpora, tmp_path):
    with pytest.raises(InvalidInput, match="none"):
        read(corpora, tmp_path, f"{tmp_path}/in/none")
    (tmp_path / "in/big").write_bytes(bytes(101))
    with pytest.raises(TooLarge):
        read(corpora, tmp_path, f"{tmp_path}/in/big")
