"""Small DOCX and ODT files."""

from tests.documents.deletion.traces import zipped

ODT = zipped(
    {
        "content.xml": '<d xmlns:t="t"><t:p>Car<t:note><t:note-citation>1</t:note-citation>'
        "<t:note-body><t:p>Nota</t:p></t:note-body></t:note>ta</t:p></d>",
        "styles.xml": '<d xmlns:s="s"><s:number-style><s:text>R$</s:text></s:number-style><s:master-page>'
        "<s:header><s:p>Timbre</s:p></s:header><s:footer><s:p>Ouvidoria</s:p></s:footer></s:master-page></d>",
    }
)


def paragraph(text):
    return f'<w:p xmlns:w="w"><w:t>{text}</w:t></w:p>'


def docx(text="", *, embedded=None, after="", target="parte 1.dat", **parts):
    chunk = '<w:altChunk r:id="r1"/>' if embedded else ""
    body = f'<w:document xmlns:w="w" xmlns:r="r">{paragraph(text)}{chunk}{paragraph(after)}</w:document>'
    files = {"word/document.xml": body} | {f"word/{name}.xml": xml for name, xml in parts.items()}
    if embedded:
        files["word/_rels/document.xml.rels"] = f'<all><Relationship Id="r1" Target="{target}"/></all>'
        files["word/parte 1.dat"] = embedded
    return zipped(files)
