"""Workbooks, statistics files and archives: each cell on its own, and sizes known beforehand."""

import gzip
import io
import re
import zipfile

import pandas as pd
import pyreadstat
import pytest
from openpyxl import Workbook

from fuzzyweb.engine.tables.readers.compression import table_name
from fuzzyweb.engine.tables.readers.sources import is_heavy
from fuzzyweb.engine.tables.serialization import pack, unpack
from tests.engine.tables.helpers import cells, read, refusal, workbook, written

REGIONS = {1: "north", 2: "south", 3: "west"}


def zipped(files):
    file = io.BytesIO()
    with zipfile.ZipFile(file, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, content in files.items():
            archive.writestr(name, content)
    return file.getvalue()


def edited(book, change):
    with zipfile.ZipFile(io.BytesIO(book)) as archive:
        return zipped({name: change(name, archive.read(name)) for name in archive.namelist()})


def ods(*rows):
    names = ("office", "table", "text")
    spaces = " ".join(f'xmlns:{n}="urn:oasis:names:tc:opendocument:xmlns:{n}:1.0"' for n in names)
    content = (
        f"<office:document-content {spaces}><office:body><office:spreadsheet>"
        f'<table:table table:name="s">{"".join(rows)}</table:table>'
        "</office:spreadsheet></office:body></office:document-content>"
    )
    mimetype = "application/vnd.oasis.opendocument.spreadsheet"
    return zipped({"mimetype": mimetype, "META-INF/manifest.xml": "<a/>", "content.xml": content})


def row(*cells, times=1):
    repeats = f'table:number-rows-repeated="{times}"'
    return f"<table:table-row {repeats}>{''.join(cells)}</table:table-row>"


def cell(value=None, kind="float", times=1):
    start = f'<table:table-cell table:number-columns-repeated="{times}"'
    if value is None:
        return f"{start}/>"
    if isinstance(value, str):
        return f'{start} office:value-type="string"><text:p>{value}</text:p></table:table-cell>'
    return f'{start} office:value-type="{kind}" office:value="{value}"/>'


def formatted(formats):
    """A sheet that starts at B2, with 0.5 in each of these formats."""
    book, file = Workbook(), io.BytesIO()
    book.active["B2"], book.active["C2"] = "share", "y"
    for line, format in enumerate(formats, 3):
        book.active.cell(line, 2, 0.5).number_format = format
        book.active.cell(line, 3, line)
    book.save(file)
    return file.getvalue()


def test_each_cell_is_a_percentage_by_its_own_format():
    formats = ["0%"] * 250 + ["General", "0.0_%", '0.0"%"', "0.0*%", "0.000%;[Red]-0%"]
    table = read(formatted(formats))
    assert cells(table)["share"] == [50] * 250 + [0.5, 0.5, 0.5, 0.5, 50]
    assert "the 0.5 on line 253 counts as 0.5%" in table.origin.notes[-1]
    assert read(formatted(["0.0_%"] * 5))["share"].format.unit == ""


def test_cells_that_do_not_say_their_place_are_percentages_too():
    book = workbook(percent="B", data=[["x", "share"], [1.5, 0.25], [2.5, 0.5]])
    placeless = edited(book, lambda name, part: re.sub(rb' r="\w+"', b"", part))
    assert cells(read(placeless))["share"] == [25, 50]


def test_an_ods_file_has_its_percentages_and_may_end_in_a_million_empty_rows():
    body = [row(cell(), cell(n + 0.5), cell(n / 10, "percentage"), times=2) for n in (1, 2)]
    end = row(cell(times=1024), times=1_000_000)
    book = ods(row(cell(), cell("x"), cell("share")), *body, end)
    table = read(book, task="regression")
    assert cells(table) == {"x": [1.5, 1.5, 2.5, 2.5], "share": [10, 10, 20, 20]}
    assert not is_heavy(book)


def test_a_merged_cell_of_an_ods_file_holds_its_value_in_each_row():
    north = cell("north").replace(" ", ' table:number-rows-spanned="2" ', 1)
    covered = "<table:covered-table-cell/>"
    body = [row(cell(), *pair) for pair in ((north, cell(1.5)), (covered, cell(2.5)))]
    book = ods(row(cell(), cell("site"), cell("y")), *body, row(cell(), cell("south"), cell(3.5)))
    assert cells(read(book))["site"] == ["north", "north", "south"]


def far_cell(place):
    book, file = Workbook(), io.BytesIO()
    book.active["A1"], book.active[place] = "a", 1
    book.save(file)
    return file.getvalue()


def long_text_everywhere():
    sheet = b"<row>" + b'<c t="s"><v>0</v></c>' * 100 + b"</row>"
    parts = {
        "xl/workbook.xml": '<w xmlns:r="r"><sheet name="s" r:id="a"/></w>',
        "xl/_rels/workbook.xml.rels": '<r><l Id="a" Target="sheet.xml"/></r>',
        "xl/sharedStrings.xml": f"<sst><si><t>{'x' * 30_000}</t></si></sst>",
    }
    return zipped(parts | {"xl/sheet.xml": sheet * 100})


def gzipped_folds():
    part = gzip.compress(b"a,y\n" + b"1,2\n" * 2_750_000, 1)
    return zipped({f"{kind}{n}.gz": part for n in range(10) for kind in ("train", "test")})


@pytest.mark.parametrize(
    "make",
    [
        lambda: far_cell("AV1000000"),
        long_text_everywhere,
        lambda: ods(row(cell("a")), row(cell(), times=100_000), row(cell(times=999), cell(1))),
        lambda: ods(row(cell("x" * 30_000, times=100), times=100)),
        gzipped_folds,
    ],
)
def test_a_small_file_that_unfolds_past_the_limit_is_refused_unread(make):
    assert is_heavy(data := make())
    assert "is over the limit of" in refusal(data)


def test_a_small_file_that_unfolds_within_the_limit_is_work_for_a_worker():
    assert is_heavy(far_cell("Z100000"))
    assert not is_heavy(far_cell("Z100"))


@pytest.mark.parametrize("beside", ["desktop.ini", "Thumbs.db", "LICENSE.txt", "~$book.xlsx"])
def test_a_zip_file_holds_one_table_whatever_lies_beside_it(beside):
    assert read(zipped({"licenses_2024.csv": "x,y\n1,2\n3,5\n", beside: "x"})).n_rows == 2


def test_tables_beside_published_folds_are_named(tmp_path):
    for n, name in enumerate(("train.csv", "test.csv", "stores.csv")):
        (tmp_path / name).write_text(f"x,y\n1,{n}.5\n3,5{n}\n")
    assert "not “stores.csv”" in read(tmp_path).origin.notes[0]


def test_excels_rows_of_averages_are_no_cases():
    rows = [("region", "sales"), ("N", 1), ("N", 3), ("N Average", 2), ("S", 7), ("S Average", 7)]
    assert cells(read(written([*rows, ("Grand Average", 3.7)])))["sales"] == [1, 3, 7]


@pytest.mark.parametrize("format", ["sav", "dta"])
def test_a_labelled_cell_reads_the_same_whatever_the_other_cells_are(format, tmp_path):
    def region(*codes):
        frame = pd.DataFrame({"region": codes, "y": 1.5})
        write = getattr(pyreadstat, f"write_{format}")
        write(frame, tmp_path / "t", variable_value_labels={"region": REGIONS})
        return unpack(pack(read(tmp_path / "t")))["region"]

    mostly_labelled, mostly_not = region(1, 2, 3, 4), region(1, 2, 7, 8, 9)
    assert mostly_labelled.labels == ("north", "south", "west", "4")
    assert mostly_not.kind == "number"
    assert mostly_not.codes(mostly_labelled.labels).tolist()[:3] == [0, 1, -2]
    assert mostly_labelled.numbers(mostly_not.format).tolist() == [1, 2, 3, 4]
    assert mostly_labelled.codes(["2", "1"]).tolist() == [1, 0, -2, -2]


@pytest.mark.parametrize(
    ("filename", "name"),
    [("flights.csv.xz", "flights"), ("A.XLSX.ZIP", "A"), ("v1.2.gz", "v1.2"), ("a.b.csv", "a.b")],
)
def test_a_packed_table_is_named_without_either_extension(filename, name):
    assert table_name(filename) == name
