"""Synthetic documents, with the structures that Office programs write."""

import functools
import io

import openpyxl
import pptx
from openpyxl.cell.rich_text import CellRichText, TextBlock
from openpyxl.cell.text import InlineFont
from openpyxl.comments import Comment
from openpyxl.worksheet.datavalidation import DataValidation
from openpyxl.worksheet.table import Table
from pptx.chart.data import CategoryChartData
from pptx.enum.chart import XL_CHART_TYPE
from pptx.util import Cm

from tests.formats.documents.helpers import saved, zipped

_SCHEMAS = "http://schemas.openxmlformats.org"
_RELATION = f"{_SCHEMAS}/officeDocument/2006/relationships"
_WORD_TYPE = "application/vnd.openxmlformats-officedocument.wordprocessingml"
_NAMESPACES = (
    f'xmlns:w="{_SCHEMAS}/wordprocessingml/2006/main" xmlns:r="{_RELATION}" '
    f'xmlns:mc="{_SCHEMAS}/markup-compatibility/2006" xmlns:v="urn:schemas-microsoft-com:vml" '
    'xmlns:w14="http://schemas.microsoft.com/office/word/2010/wordml" mc:Ignorable="w14"'
)
_PART_ROOTS = {"header": "hdr", "footer": "ftr"}
CHANGE = 'w:id="90" w:author="A" w:date="2020-01-01T00:00:00Z"'


def r(text, properties=""):
    return run(f'<w:t xml:space="preserve">{text}</w:t>', properties)


def run(children, properties=""):
    properties = properties and f"<w:rPr>{properties}</w:rPr>"
    return f'<w:r w:rsidR="00A1">{properties}{children}</w:r>'


def p(*children):
    return f"<w:p>{''.join(children)}</w:p>"


def field_edge(kind):
    return run(f'<w:fldChar w:fldCharType="{kind}"/>')


def field_start(instruction):
    code = run(f'<w:instrText xml:space="preserve"> {instruction} </w:instrText>')
    return field_edge("begin") + code + field_edge("separate")


def field(instruction, result):
    return field_start(instruction) + result + field_edge("end")


def link(*children):
    return f'<w:hyperlink r:id="site">{"".join(children)}</w:hyperlink>'


def text_box(content):
    inside = f"<v:textbox><w:txbxContent>{content}</w:txbxContent></v:textbox>"
    shape = f'<w:pict><v:rect style="width:200pt;height:40pt">{inside}</v:rect></w:pict>'
    choices = f'<mc:Choice Requires="w14">{shape}</mc:Choice><mc:Fallback>{shape}</mc:Fallback>'
    return run(f"<mc:AlternateContent>{choices}</mc:AlternateContent>")


def _relations(*relations):
    listed = "".join(f"<Relationship {each}/>" for each in relations)
    return f'<Relationships xmlns="{_SCHEMAS}/package/2006/relationships">{listed}</Relationships>'


def word(body, **others):
    """`others` has the content of parts such as `header` and `footnotes`."""
    types = {"document": "document.main"} | {kind: kind for kind in others}
    overrides = "".join(
        f'<Override PartName="/word/{name}.xml" ContentType="{_WORD_TYPE}.{kind}+xml"/>'
        for name, kind in types.items()
    )
    members = {
        "[Content_Types].xml": f'<Types xmlns="{_SCHEMAS}/package/2006/content-types"><Default '
        'Extension="rels" ContentType="application/vnd.openxmlformats-package.relationships+xml"/>'
        f"{overrides}</Types>",
        "_rels/.rels": _relations(
            f'Id="main" Type="{_RELATION}/officeDocument" Target="word/document.xml"'
        ),
        "word/_rels/document.xml.rels": _relations(
            f'Id="site" Type="{_RELATION}/hyperlink" Target="http://a.test/" TargetMode="External"',
            *(f'Id="{kind}" Type="{_RELATION}/{kind}" Target="{kind}.xml"' for kind in others),
        ),
        "word/document.xml": f"<w:document {_NAMESPACES}><w:body>{body}</w:body></w:document>",
    }
    for kind, content in others.items():
        root = _PART_ROOTS.get(kind, kind)
        members[f"word/{kind}.xml"] = f"<w:{root} {_NAMESPACES}>{content}</w:{root}>"
    return zipped(members)


def hidden_field(*instruction):
    codes = "".join(
        run(f'<w:instrText xml:space="preserve">{c}</w:instrText>') for c in instruction
    )
    return field_edge("begin") + codes + field_edge("end")


def drop_cap(letter):
    frame = '<w:framePr w:dropCap="drop" w:lines="3" w:wrap="around" w:vAnchor="text"/>'
    return p(f"<w:pPr>{frame}</w:pPr>", r(letter, '<w:sz w:val="110"/>'))


RUBY = run(
    f"<w:ruby><w:rubyPr/><w:rt>{r('niwa')}</w:rt><w:rubyBase>{r('garden')}</w:rubyBase></w:ruby>"
)
DROP_DOWN = (
    '<w:sdt><w:sdtPr><w:dataBinding/><w:dropDownList><w:listItem w:displayText="Next day" '
    'w:value="0"/><w:listItem w:value="Next week"/></w:dropDownList></w:sdtPr>'
    f"<w:sdtContent>{r('Next day')}</w:sdtContent></w:sdt>"
)
BUSY_PARAGRAPH = p(
    '<w:bookmarkStart w:id="1" w:name="_Ref1"/>',
    r("Open the "),
    r("front cover", "<w:b/>"),
    '<w:bookmarkEnd w:id="1"/>',
    run('<w:footnoteReference w:id="2"/>', '<w:vertAlign w:val="superscript"/>'),
    r(" and read "),
    link(r("the ", '<w:u w:val="single"/>'), r("manual", '<w:i/><w:u w:val="single"/>')),
    r(" on page "),
    field("PAGE", r("1")),
    '<w:commentRangeStart w:id="3"/>',
    f"<w:del {CHANGE}>{run('<w:delText> today</w:delText>')}</w:del>",
    f"<w:ins {CHANGE}>{r(' tomorrow')}</w:ins>",
    '<w:commentRangeEnd w:id="3"/>',
    run('<w:commentReference w:id="3"/>'),
    r(" or ask "),
    field('HYPERLINK "http://b.test/"', r("the seller")),
    r(". Then close it."),
)


@functools.cache
def report():
    cells = "".join(f"<w:tc>{p(r(text))}</w:tc>" for text in ("Paper size", "Large"))
    grid = '<w:tblGrid><w:gridCol w:w="3000"/><w:gridCol w:w="3000"/></w:tblGrid>'
    return word(
        BUSY_PARAGRAPH
        + f"<w:tbl><w:tblPr/>{grid}<w:tr>{cells}</w:tr></w:tbl>"
        + p(r("Keep the door closed."), text_box(p(r("The oven is hot."))))
        + '<w:p><w:r><w:endnoteReference w:id="2"/></w:r></w:p>'
        + '<w:sectPr><w:headerReference w:type="default" r:id="header"/>'
        + '<w:footerReference w:type="default" r:id="footer"/></w:sectPr>',
        header=p(r("Safety guide"), run("<w:tab/>"), r("Second edition")),
        footer=p(r("Page "), field("PAGE", r("1")), r(" of "), field("NUMPAGES", r("1"))),
        footnotes=f'<w:footnote w:id="2">{p(run("<w:footnoteRef/>"), r(" It is blue."))}'
        "</w:footnote>",
        endnotes=f'<w:endnote w:id="2">{p(r("Prices may change."))}</w:endnote>',
        comments=f'<w:comment w:id="3" w:author="A">{p(r("Is this right?"))}</w:comment>',
    )


@functools.cache
def form():
    return word(
        drop_cap("T")
        + p(r("he gate is open."), hidden_field(' XE "gate:clea', 'ning" '))
        + p(r("Delivery: "), DROP_DOWN)
        + p(r("The "), RUBY, r(" is green."))
    )


@functools.cache
def slides():
    """Its first slide was made last."""
    deck = pptx.Presentation()
    slide = deck.slides.add_slide(deck.slide_layouts[5])
    slide.shapes.title.text = "Sales of the year"
    table = slide.shapes.add_table(1, 2, Cm(2), Cm(4), Cm(20), Cm(1)).table
    table.cell(0, 0).text, table.cell(0, 1).text = "Best month", "August"
    data = CategoryChartData()
    data.categories = ["North", "South"]
    data.add_series("Apples", (3, 5))
    data.add_series("Pears", (4, 2))
    slide.shapes.add_chart(XL_CHART_TYPE.COLUMN_CLUSTERED, Cm(2), Cm(6), Cm(20), Cm(12), data)
    first = deck.slides.add_slide(deck.slide_layouts[1])
    first.shapes.title.text = "A short guide\vfor new users"
    paragraph = first.placeholders[1].text_frame.paragraphs[0]
    for text in ("Read ", "the man", "ual", " before you ", "start", "."):
        paragraph.add_run().text = text
    for each in paragraph.runs[1:3]:
        each.hyperlink.address = "http://a.test/"
    paragraph.runs[2].font.language_id = pptx.enum.lang.MSO_LANGUAGE_ID.ENGLISH_UK
    paragraph.runs[4].font.bold = True
    first.notes_slide.notes_text_frame.text = "Speak slowly. Smile."
    order = deck.element.find("{*}sldIdLst")
    order.insert(0, order[1])
    return saved(deck)


@functools.cache
def workbook():
    book = openpyxl.Workbook()
    sheet = book.active
    sheet.append(["Product", "Price", "Cost", "State"])
    sheet.append(["Green tea", 4, 1, "Done"])
    sheet.append(["Black coffee", 6, 2, "Open"])
    sheet.add_table(Table(displayName="Sales", ref="A1:D3"))
    sheet["A5"] = CellRichText(
        "Prices ", TextBlock(InlineFont(b=True), "include"), " tax.\nAsk us."
    )
    sheet["A6"] = "Green tea"
    sheet["B6"] = "=SUM(Sales[Price])*100+SUM(Sales[Cost])"
    sheet["C6"] = '=COUNTIF(D2:D3,"done")*700+VLOOKUP(A6,A2:B3,2,FALSE)'
    sheet["A2"].comment = Comment("It sells well.", "A")
    choice = DataValidation(type="list", formula1='"Done,Open"', promptTitle="Choose one")
    choice.add("D2:D3")
    sheet.add_data_validation(choice)
    sheet.oddFooter.center.text = "Page &P of &N"
    sheet.column_dimensions["A"].width = 30
    return saved(book)


def opened(reader, content, **options):
    return reader(io.BytesIO(content), **options)
