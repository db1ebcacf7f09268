import openpyxl
import pytest

from tests.formats.bilingual.helpers import document
from tests.formats.documents.helpers import part, parts, saved, sources, translated, zipped
from tests.formats.documents.samples import opened, workbook


def sheet_of(content):
    return opened(openpyxl.load_workbook, content, rich_text=True).active


def test_each_text_is_read_once_and_what_formulas_compare_is_locked():
    entries = document(workbook(), "a.xlsx").entries
    assert [entry.source for entry in entries if entry.state == "locked"] == ["Done", "Open"]
    assert [entry.source for entry in entries if entry.state != "locked"] == [
        *("Product", "Price", "Cost", "State", "Green tea", "Black coffee"),
        *("Prices <b1>include</b1> tax.", "Ask us.", "Choose one", "Page {1} of {2}"),
        "It sells well.",
    ]
    assert entries[1].note == "Sheet, B1"


def test_texts_are_translated_and_numbers_and_formulas_stay():
    sheet = sheet_of(translated(workbook(), "a.xlsx"))
    assert [cell.value for cell in sheet[2]] == ["GREEN TEA", 4, 1, "Done"]
    assert sheet["A6"].value == "GREEN TEA"
    assert sheet["C6"].value == sheet_of(workbook())["C6"].value
    plain, bold, rest = sheet["A5"].value
    assert (plain, bold.text, bold.font.b, rest) == ("PRICES ", "INCLUDE", True, " TAX.\nASK US.")
    assert sheet["A2"].comment.text == "IT SELLS WELL."
    assert sheet.oddFooter.center.text == "PAGE &P OF &N"


@pytest.mark.parametrize(
    ("price", "cost", "headings", "formula"),
    [
        ("Prix", "Coût", ["Prix", "Coût"], "=SUM(Sales[Prix])*100+SUM(Sales[Coût])"),
        ("Prix", "Prix", ["Prix ", "Prix"], "=SUM(Sales[[Prix ]])*100+SUM(Sales[Prix])"),
        ("L'or", "Cost", ["L'or", "Cost"], "=SUM(Sales[L''or])*100+SUM(Sales[Cost])"),
    ],
)
def test_a_table_and_its_formulas_follow_its_headings(price, cost, headings, formula):
    sheet = sheet_of(translated(workbook(), "a.xlsx", {"Price": price, "Cost": cost}))
    assert [sheet["B1"].value, sheet["C1"].value] == headings
    assert sheet.tables["Sales"].column_names[1:3] == headings
    assert sheet["B6"].value == formula


def test_a_translation_is_never_a_formula_or_too_long_for_excel():
    result = translated(workbook(), "a.xlsx", {"Black coffee": "=1+1", "Choose one": "a" * 40})
    assert (sheet_of(result)["A3"].value, sheet_of(result)["A3"].data_type) == ("=1+1", "s")
    assert len(sheet_of(result).data_validations.dataValidation[0].promptTitle) == 32


def with_cells(cells, shared=""):
    members = parts(saved(openpyxl.Workbook()))
    main = 'xmlns="http://schemas.openxmlformats.org/spreadsheetml/2006/main"'
    sheet = f'<worksheet {main}><sheetData><row r="1">{cells}</row></sheetData></worksheet>'
    members |= {
        "xl/worksheets/sheet1.xml": sheet,
        "xl/sharedStrings.xml": f"<sst {main}>{shared}</sst>",
    }
    return zipped(members)


def test_inline_strings_and_the_last_results_of_formulas():
    content = with_cells(
        '<c r="A1" t="inlineStr"><is><t>Red</t></is></c>'
        '<c r="B1" t="inlineStr"><is><t>Red</t></is></c>'
        '<c r="C1" t="str"><f>A1</f><v>Red</v></c><c r="D1" t="s"><v>7</v></c>'
    )
    assert sources(content, "a.xlsx") == ["Red"]
    row = part(translated(content, "a.xlsx"), "xl/worksheets/sheet1.xml")
    assert list(row.itertext()) == ["RED", "RED", "A1", "RED", "7"]
