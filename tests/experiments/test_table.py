import csv

from nmt_keras_ol.experiments.table import Table
from tests.support import read


def last_line(path, from_the_end):
    return " ".join(read(path)[-from_the_end].split())


def test_text_stays_text_in_every_format(tmp_path):
    rows = [["=1+1", "-0.5"], ["a|b_c & 5%", "+1.0* [-1, 2]"]]
    Table("t", "Table 1: <x>", ["Name", "Δ"], rows, 1).write(tmp_path)
    assert list(csv.reader(read(tmp_path / "t.csv")))[1] == ["'=1+1", "-0.5"]
    assert last_line(tmp_path / "t.md", 1) == r"| a\|b_c \& 5% | +1.0\* [-1, 2] |"
    assert last_line(tmp_path / "t.tex", 4) == r"a$|$b\_c \& 5\% & +1.0$^{*}$ {[}$-$1, 2{]} \\"
