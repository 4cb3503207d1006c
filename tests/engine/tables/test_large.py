"""Files large enough to go through Arrow, with their faults far down."""

import pytest

from fuzzyweb.engine.tables.profiling.profile import report
from fuzzyweb.engine.tables.readers.text import large
from tests.engine.tables.helpers import cells, read, refusal, written

ROWS = 40_000
LINES = [f"{n * 7919 % 10007 / 8},{'ab'[n % 2]},{n * 31 % 977}" for n in range(ROWS)]


@pytest.fixture(autouse=True)
def several_pieces(monkeypatch):
    monkeypatch.setattr(large, "PIECE_BYTES", 60_000)
    monkeypatch.setattr(large, "COLUMN_BYTES", 0)


def with_line(line):
    return "\n".join(["x,k,y", *LINES[:30_000], line, *LINES[30_000:]])


@pytest.mark.parametrize(
    ("line", "row"),
    [
        ("NA,a,5", [None, "a", 5]),
        (" 1.5 , b ,5", [1.5, "b", 5]),
        ('"1,234.5","a\nb",5', [1234.5, "a\nb", 5]),
        ("\n,,\n2,a,5,", [2, "a", 5]),
    ],
)
def test_an_unusual_row_is_read_as_in_a_small_file(line, row):
    table = read(with_line(line))
    assert table.n_rows == ROWS + 1
    assert [values[30_000] for values in cells(table).values()] == row


@pytest.mark.parametrize("line", ["oops,a,5", "inf,a,5", "1.5,a", "1.5,a,5,6", '1.5,"a,5', "x,k,y"])
def test_a_fault_is_named_by_its_line(line):
    assert "line 30002" in refusal(with_line(line)).lower()


def test_marks_and_codes_are_found_among_many_numbers():
    table = read(with_line("-1.0,a,5\nn/a,a,5\n-999,a,5\n-999,a,5"), missing=["-1"])
    assert table["x"].missing.nonzero()[0].tolist() == [30_000, 30_001, 30_002, 30_003]
    assert sorted(change[:2] for change in table["x"].changes) == [
        ("-1", 1),
        ("-999", 2),
        ("n/a", 1),
    ]


@pytest.mark.parametrize("footnote", ["", "\n\nSource: the post office"])
def test_a_leading_zero_makes_codes_however_late(footnote):
    lines = [f"{10_000 + n % 977},{n % 2},{n / 8}" for n in range(ROWS)]
    assert "01234" in read("\n".join(["zip,k,y", *lines, "01234,1,2"]) + footnote)["zip"].labels


def test_a_point_that_may_set_off_thousands_is_refused_however_late():
    lines = [f"{n % 997};{n % 2}" for n in range(2 * ROWS)]
    assert "“1.250” on line 80002" in refusal("\n".join(["x;y", *lines, "1.250;1"]))


@pytest.mark.parametrize("line_end", ["\n", "\r\n", "\r"])
@pytest.mark.parametrize("labels", [["a", "b"], ["a, b", 'say "no"'], ["two\r\nlines", "b"]])
def test_no_row_is_cut_where_the_text_is_split(monkeypatch, line_end, labels):
    monkeypatch.setattr(large, "PIECE_BYTES", 5000)
    columns = {"x": [n / 8 for n in range(ROWS)], "k": labels * (ROWS // 2), "y": [1, 2] * 20_000}
    text = written([columns, *zip(*columns.values(), strict=True)], lineterminator=line_end)
    assert cells(read(text, task="regression")) == columns


@pytest.mark.parametrize("options", [{}, {"kinds": {"gaps": "category"}}, {"verbatim": True}])
def test_pieces_give_the_table_that_the_whole_text_gives(monkeypatch, options):
    def line(n):
        late, value = n > 30_000, n * 7919 % 10007
        own = {
            "sorted": n // 200,
            "gaps": "NA" if n % 1000 == 7 else value % 401,
            "late point": value / 8 if late else value,
            "late comma": f"{value},25" if late else value,
            "both marks": f"{value},5" if late else f"{value}.5",
            "late blanks": "" if late else value,
            "y": value / 4 - n,
        }
        return ";".join(map(str, own.values() if n else own))

    text = "\n".join(map(line, range(ROWS)))
    in_pieces = read(text, **options)
    monkeypatch.setattr(large, "PIECE_BYTES", len(text))
    whole = read(text, **options)
    assert cells(in_pieces) == cells(whole)
    assert report(in_pieces) == report(whole)
    assert [c.format for c in in_pieces.columns] == [c.format for c in whole.columns]
