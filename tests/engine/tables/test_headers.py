"""Headers of several rows."""

import pytest

from tests.engine.tables.helpers import cells, read, refusal, workbook

BODY = "".join(f"{n}.5,{n % 3}.25,{n % 4},{n % 5}.5,{'ab'[n % 2]}\n" for n in range(20))
JOINED = ["Before temp", "Before rain", "After temp", "After rain", "crop"]
IDS = ",".join(['"{""ImportId"":""QID1""}"'] * 5)


@pytest.mark.parametrize(
    ("header", "names"),
    [
        ("Before,,After,,crop\ntemp,rain,temp,rain,", JOINED),
        ("Before,Before,After,After,\ntemp,rain,temp,rain,crop", JOINED),
        ("Trial 4,,,,\nBefore,,After,,\ntemp,rain,temp,rain,crop\n°C,mm,°C,mm,", JOINED),
        ("a,b,c,d,e\nbar,rpm,count,kWh,", "abcde"),
        ("a,b,c,d,e\nHow warm?,How wet?,How many?,How far?,Which crop?", "abcde"),
        (f"a,b,c,d,e\nWarmth,Rain,Count,Distance,Crop\n{IDS}", "abcde"),
    ],
)
def test_the_rows_of_a_header_are_no_cases(header, names):
    table = read(f"{header}\n{BODY}")
    table.require_learnable()
    assert (list(cells(table)), table.n_rows) == (list(names), 20)
    assert table.origin.notes


def test_a_surveys_row_of_choices_completes_its_names():
    table = read("ID,Age,Drinks,\n,Response,Tea,Coffee\n" + "7,young,Tea,\n9,old,,Coffee\n" * 9)
    assert (list(cells(table)), table.n_rows) == (["ID", "Age Response", "Tea", "Coffee"], 18)


def test_questions_above_answers_in_words_are_no_case():
    table = read("Q1,Q2\nHow was the food?,Will you return?\n" + "good,yes\npoor,no\n" * 9)
    assert table["Q1"].labels == ("poor", "good")


@pytest.mark.parametrize("first", ["<0.1,<0.1,<1,<1,a", "oops,oops,oops,oops,a", "oops,1,2,3,c"])
def test_a_first_case_with_words_is_not_taken_for_the_header(first):
    assert "belongs to the header, skip that line" in refusal(f"a,b,c,d,e\n{first}\n{BODY}")
    assert read(f"a,b,c,d,e\n{first}\n{BODY}", skip=[2]).n_rows == 20


def test_merged_cells_hold_their_value_in_each_row():
    rows = [[], [None, "site", "Before", None, "y"], [None, None, "temp", "rain", None]]
    rows += [[None, {0: "north", 3: "south"}.get(n), n / 2, n % 2, n + 0.5] for n in range(6)]
    table = read(workbook(merged=["B2:B3", "C2:D2", "E2:E3", "B4:B6", "B7:B9"], data=rows))
    assert list(cells(table)) == ["site", "temp", "rain", "y"]
    assert cells(table)["site"] == ["north"] * 3 + ["south"] * 3


def test_an_unnamed_first_column_may_hold_the_classes():
    table = read("hue,edge\n" + "SKY,0.5,1.5\nPATH,2.5,3\n" * 5, target="column 1")
    assert (table["column 1"].labels, cells(table)["hue"][:2]) == (("PATH", "SKY"), [0.5, 2.5])
