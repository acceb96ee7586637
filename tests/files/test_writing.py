import errno
import os
import stat

import openpyxl
import pytest

from symbio.errors import InputError
from symbio.files.writing import write_table, write_text, written_whole


def test_a_write_that_fails_leaves_the_old_file_and_nothing_else(tmp_path):
    path = tmp_path / "result.csv"
    path.write_text("old")
    with pytest.raises(OSError, match=r"result\.csv'$"), written_whole(path) as stream:
        stream.write(b"half")
        raise OSError(errno.ENOSPC, "No space left on device")
    assert [(one.name, one.read_text()) for one in tmp_path.iterdir()] == [("result.csv", "old")]


@pytest.mark.skipif(os.name != "posix", reason="links and modes are POSIX's")
def test_a_private_file_stays_private_and_a_link_stays_a_link(tmp_path):
    private, link = tmp_path / "private.txt", tmp_path / "link.txt"
    private.touch(0o600)
    link.symlink_to(private)
    write_text(link, "α")
    assert link.is_symlink() and private.read_text("utf-8") == "α"
    assert stat.S_IMODE(private.stat().st_mode) == 0o600


def test_the_ending_chooses_the_format_and_text_stays_text(tmp_path):
    rows = [{"name": "=A1", "value": 1.5}, {"name": "b", "more": None}]
    for name in ("t.csv", "t.tsv", "t.XLSX"):
        write_table(rows, tmp_path / name)
    assert (tmp_path / "t.csv").read_text().splitlines() == ["name,value,more", "'=A1,1.5,", "b,,"]
    assert (tmp_path / "t.tsv").read_text().splitlines()[1] == "'=A1\t1.5\t"
    sheet = openpyxl.load_workbook(tmp_path / "t.XLSX").active
    assert [(cell.value, cell.data_type) for cell in sheet[2][:2]] == [("=A1", "s"), (1.5, "n")]
    with pytest.raises(InputError, match=r"not written as \.ods"):
        write_table(rows, tmp_path / "t.ods")
    assert not (tmp_path / "t.ods").exists()
