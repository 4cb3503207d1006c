"""One table, saved in the many ways that people and programs save it."""

import csv

import pytest

from tests.engine.tables.helpers import cells, read, refusal, written

COLUMNS = {
    "town": ["Zürich", "São Paulo", "Zürich", "Oslo"],
    "price": [1250.5, 980.25, 12000.0, 3.5],
    "rooms": [3, 2, 5, 2],
    "sold": ["yes", "no", "no", "yes"],
}
ROWS = [list(COLUMNS), *zip(*COLUMNS.values(), strict=True)]
CLEAN = written(ROWS)
HEADER, BODY = CLEAN.split("\n", 1)


def priced(spell, **dialect):
    return written([ROWS[0], *((t, spell(p), r, s) for t, p, r, s in ROWS[1:])], **dialect)


FORMS = {
    "semicolons": written(ROWS, delimiter=";"),
    "tabs": written(ROWS, delimiter="\t"),
    "bars": written(ROWS, delimiter="|"),
    "spaces": written(ROWS, delimiter=" "),
    "aligned": written(ROWS, delimiter="\t", quoting=csv.QUOTE_NONNUMERIC).replace("\t", "   "),
    "aligned with a tab": written(ROWS, delimiter=";", quoting=csv.QUOTE_NONNUMERIC)
    .replace(';"', '\t"')
    .replace(";", "   "),
    "Excel's hint": "sep=;\n" + written(ROWS, delimiter=";"),
    "decimal commas": written(ROWS, delimiter=";").replace(".", ","),
    "quoted decimal commas": priced(lambda price: str(price).replace(".", ",")),
    "thousands commas": priced("{:,.2f}".format),
    "thousands points": priced(
        lambda price: f"{price:,.2f}".translate(str.maketrans(",.", ".,")), delimiter=";"
    ),
    "thousands spaces": priced(lambda price: f"{price:,.2f}".replace(",", "\u202f")),
    "currency": priced("${:,.2f}".format),
    "quotes": written(ROWS, quoting=csv.QUOTE_ALL),
    "whole lines in quotes": written([line] for line in CLEAN.splitlines()),
    "spaces around values": CLEAN.replace(",", " , "),
    "CRLF": CLEAN.replace("\n", "\r\n"),
    "CR": CLEAN.replace("\n", "\r"),
    "no last line end": CLEAN.rstrip(),
    "DOS end mark": CLEAN + "\x1a",
    "byte-order mark": CLEAN.encode("utf-8-sig"),
    "UTF-16": written(ROWS, delimiter="\t", lineterminator="\r\n").encode("utf-16"),
    "Windows-1252": CLEAN.encode("cp1252"),
    "title": "House sales\n" + CLEAN,
    "padded title": "House sales,,,\n,,,\n" + CLEAN,
    "title with commas": "Sales, by town, in euros, 2020\n\n" + CLEAN,
    "comments": "# exported\n# from a, b, c, d\n" + CLEAN,
    "numpy's header": "# " + written(ROWS, delimiter=" "),
    "units": f"{HEADER}\n,[EUR],-,\n{BODY}",
    "dashes under the header": f"{HEADER}\n-,-,-,-\n{BODY}",
    "dashes for units": f"{HEADER}\n,-,-,\n{BODY}",
    "empty rows": CLEAN.replace("\n", "\n\n,,,\n"),
    "empty columns": "".join(f",{line},,\n" for line in CLEAN.splitlines()),
    "trailing separators": HEADER + "\n" + BODY.replace("\n", ",\n"),
    "totals": CLEAN + "Total,14234.25,12,\n",
    "footnote": CLEAN + "\nSource: the land registry\n",
}


@pytest.mark.parametrize("form", FORMS)
def test_every_form_gives_the_same_table(form):
    table = read(FORMS[form])
    table.require_learnable()
    assert cells(table) == COLUMNS
    assert (table.target, table.input_names) == ("sold", ["town", "price", "rooms"])


def test_each_skipped_line_is_noted():
    notes = read("Sales\n" + FORMS["totals"] + "\nSource: the registry\n").origin.notes
    assert sorted(int(note.split()[1]) for note in notes) == [1, 7, 9]


@pytest.mark.parametrize("text", [BODY, "p,x\ne,x\ne,b\np,x\n", "?,3.5\n4.9,3\n6.1,2\n1,1\n"])
def test_a_first_row_of_data_is_no_header(text):
    table = read(text)
    assert (table.n_rows, table.columns[0].name) == (4, "column 1")


@pytest.mark.parametrize("names", ["0,1,2", "2019,2020,2021", "400,425,fat"])
def test_numbers_can_name_columns(names):
    table = read(names + "\n" + "".join(f"0.{n},1.{n},2.{n}\n" for n in range(1, 7)))
    assert (list(cells(table)), table.n_rows) == (names.split(","), 6)


def test_a_header_one_field_short_leaves_row_names():
    table = read('"x" "y"\n"r1" 1.5 2.5\n"r2" 2.5 4.5\n"r3" 0.5 1.5\n')
    assert (table.input_names, cells(table)["x"]) == (["x"], [1.5, 2.5, 0.5])


def test_blank_and_repeated_names_become_distinct():
    assert list(cells(read("a,a,,a (2)\n1,2,3,4\n"))) == ["a", "a (3)", "column 3", "a (2)"]


@pytest.mark.parametrize(
    ("text", "line"),
    [
        ("x,y,z\n1,2\n3,4,5\n5,7,8\n1,1,1\n", 2),
        ("x,y,z\n3,4,5\n1,2,3,4\n5,7,8\n", 3),
        ("a,2\nb,4,5\nc,7,8\nd,1,1\n", 1),
        ("x,y\n1,500,2\n3,500,4\n2,500,4\n", 2),
        ("x,y\n1.5,2.5,7\n3.5,4.5,8\n", 2),
        ("n,y,z\nNew York City,2,3\nRio de Janeiro,4,5\nSalt Lake City\n", 4),
        ("c,x,y\n#fff,1,2\n#000,2\n#abc,3,4\n", 3),
        ('n,s,y\nx,1,1\n"pipe,5,1\ntube,6,2\n"pipe,5,3\nz,1,1\n', 3),
        ("x,y\n1,2\n3,4\nx,y\n5,6\n", 4),
        ("x,y\n1,2\n3\0,4\n", 3),
    ],
)
def test_a_broken_row_is_refused_with_its_line(text, line):
    assert refusal(text).startswith(f"Line {line} ")


@pytest.mark.parametrize("label", ["{} Total", "Subtotal", "Total {}", "{} Ergebnis"])
@pytest.mark.parametrize("is_above", [False, True])
def test_subtotals_are_no_cases(label, is_above):
    rows = []
    for size, region in enumerate(["North", "South", "West"], 1):
        cases = [(region, n + 2, 1.5 * n + size) for n in range(size)]
        total = (label.format(region), *(sum(case[at] for case in cases) for at in (1, 2)))
        rows += [total, *cases] if is_above else [*cases, total]
    table = read(written([("region", "staff", "sales"), *rows, ("Grand Total", 16, 20)]))
    assert cells(table)["region"] == ["North"] + ["South"] * 2 + ["West"] * 3
    assert table.origin.notes[0].endswith(" and 11 were skipped as rows of totals.")


def test_a_label_that_merely_says_total_is_a_case():
    brands = ["Shell", "Esso", "Total", "BP", "Total knee"] * 8
    assert read(written([("brand", "y"), *zip(brands, range(3, 43), strict=True)])).n_rows == 40


def test_small_numbers_that_add_up_by_chance_are_no_totals():
    assert read("a,b\n1,0\n0,1\n1,0\n0,1\n0,0\n2,2\n").n_rows == 6


@pytest.mark.parametrize(
    "text", ["x;y\n1.250;1\n980;2\n2.500;7\n", "x\ty\n1,250\t1\n3,100\t2\n2,500\t7\n"]
)
def test_a_mark_that_may_be_either_is_refused_until_it_is_set(text):
    assert "ambiguous" in refusal(text)
    assert {cells(read(text, decimal=mark))["x"][0] for mark in ".,"} == {1.25, 1250}


def test_long_numbers_without_marks_show_that_points_are_decimal():
    assert cells(read("x;y\n1.250;65556\n980;3452\n2.500;7\n"))["x"] == [1.25, 980, 2.5]


@pytest.mark.parametrize(
    ("source", "options", "cause"),
    [
        (b"\n \n", {}, "is empty"),
        (b"a,b\n", {}, "no rows"),
        (b"%PDF-1.7\n1 0 obj", {}, "not a table"),
        (b"a,b\n\x81\xe9,1\n", {}, "Set its encoding"),
        (CLEAN, {"encoding": "ascii"}, "not in the encoding"),
        (CLEAN, {"header": 40}, "Line 40 cannot be the header"),
        (CLEAN, {"separator": "ab"}, "one character"),
        (CLEAN, {"target": "Price"}, "It has “price”"),
        (CLEAN, {"task": "regression"}, "“yes” on line 2"),
    ],
)
def test_bad_input_names_its_cause(source, options, cause):
    assert cause in refusal(source, **options)


def test_a_guessed_encoding_is_noted_with_the_words_that_it_affects():
    data = "město,y\nPlzeň,1\nBrno,2\n".encode("cp1250")
    assert "If “mìsto”, “Plzeò” looks wrong, set the encoding" in read(data).origin.notes[0]
    for encoding in ("cp1250", "Windows_1250"):
        table = read(data, encoding=encoding)
        assert (table["město"].labels, table.origin.notes) == (("Brno", "Plzeň"), [])
    assert "no encoding named “rot13”" in refusal(data, encoding="rot13")
