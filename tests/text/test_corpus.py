from pathlib import Path

import pytest

from nmt_keras_ol import InputError
from nmt_keras_ol.text.corpus import LineCount, aligned_length, iterate_lines, write_lines
from tests.support import AWKWARD

TEXT = "Café one\n\ntwo\n"


def lines_of(tmp_path, content, encoding="utf-8"):
    path = tmp_path / "text.en"
    path.write_bytes(content)
    return list(iterate_lines(path, encoding))


def align(files):
    return aligned_length({path: LineCount.of(lines) for path, lines in files.items()})


def test_only_a_line_feed_ends_a_line():
    lines = list(iterate_lines(AWKWARD))
    assert len(lines) == 20
    assert lines[7] == "A stray\rcarriage return."


@pytest.mark.parametrize(
    "content",
    [
        TEXT.encode("utf-8-sig"),
        TEXT.replace("\n", "\r\n").encode(),
        TEXT.encode("utf-16"),
        TEXT.replace("\n", "\r").encode(),
        TEXT.rstrip("\n").encode(),
        TEXT.replace("é", "e\u0301").encode(),
        TEXT.replace("two", "\ufefftwo").encode(),
    ],
    ids=["bom", "crlf", "utf-16", "cr", "no-last-break", "nfd", "joined-files"],
)
def test_files_as_people_save_them_read_like_clean_ones(tmp_path, content):
    assert lines_of(tmp_path, content) == ["Café one", "", "two"]


@pytest.mark.parametrize("encoding", ["utf-16-le", "windows-1252"])
def test_another_encoding_is_named_and_works_once_set(tmp_path, encoding):
    with pytest.raises(InputError, match=r"text\.en is not UTF-8.*ENCODING"):
        lines_of(tmp_path, TEXT.encode(encoding))
    assert lines_of(tmp_path, TEXT.encode(encoding), encoding) == ["Café one", "", "two"]


def test_ascii_saved_as_utf16_without_a_mark_is_not_misread(tmp_path):
    with pytest.raises(InputError, match="ENCODING"):
        lines_of(tmp_path, "plain\n".encode("utf-16-le"))


def test_a_line_may_be_longer_than_what_is_read_at_once(tmp_path):
    line = "aé" * 100_000
    assert lines_of(tmp_path, f"{line}\r\n{line}".encode()) == [line, line]


def test_unequal_files_give_both_names_and_counts():
    with pytest.raises(InputError, match=r"a\.en has 3 lines but b\.fr has 2"):
        align({Path("a.en"): ["1", "2", "3"], Path("b.fr"): ["1", "2"]})


def test_blank_lines_at_the_end_of_one_file_do_not_count():
    aligned = align({Path("a"): ["1", "", "2", "", " "], Path("b"): ["1", "", "2"]})
    assert aligned == 3


def test_a_blank_line_inside_one_file_is_named_as_the_cause():
    with pytest.raises(InputError, match="blank lines"):
        align({Path("a"): ["1", "", "2"], Path("b"): ["1", "2"]})


def test_a_failed_write_leaves_the_old_file_and_nothing_else(tmp_path):
    def failing():
        yield "new"
        raise RuntimeError

    path = tmp_path / "out.txt"
    path.write_text("old\n")
    with pytest.raises(RuntimeError):
        write_lines(path, failing())
    assert path.read_text() == "old\n"
    assert list(tmp_path.iterdir()) == [path]
