"""Scans as signing and filing services hand them back. The services are invented."""

import io
import re
from functools import cache

from PIL import Image, ImageFilter
from pypdf.generic import DecodedStreamObject, NameObject
from reportlab.lib.utils import ImageReader

from documents.reading import render_page
from tests.documents.reading.samples import drawn, edited, pages

POLICY = """Seguradora Jatobá - Apólice de seguro residencial
A seguradora garante o pagamento dos prejuízos causados ao imóvel
por incêndio, queda de raio, explosão e vendaval, até o limite
contratado para cada cobertura. As condições gerais fazem parte
deste contrato e podem ser consultadas pelo segurado a qualquer
momento. A falta de pagamento da primeira parcela cancela todas
as garantias, sem aviso, desde o início da vigência."""
CLAIM = """Aviso de sinistro - Comunicação de acidente com veículo
Declaro que o automóvel descrito abaixo sofreu colisão traseira
quando estava parado no semáforo, durante uma forte chuva. Ninguém
ficou ferido, mas o porta-malas não fecha e as lanternas quebraram.
Solicito vistoria na oficina indicada, reboque imediato e carro
reserva enquanto durar o conserto. Seguem fotografias do local
e o boletim da polícia rodoviária."""
LOG = """FirmaCerta - Histórico do envelope
Todos os signatários concluíram a assinatura deste documento.
Cada pessoa foi autenticada por token e teve seu endereço registrado.
O hash do arquivo original garante a integridade do conteúdo.
Para verificar a validade, acesse o portal e informe o código impresso."""
COVER = """GuardaBem - Folha de rosto
Este material foi recebido pelo setor de expedição e convertido para o formato digital.
O papel permanece sob a guarda da empresa, na caixa indicada abaixo.
Em caso de dúvida, procure a central de atendimento de segunda a sexta-feira."""
NOTICE = """Mensagem da central GuardaBem aos seus clientes e parceiros
Cuidamos dos seus papéis com carinho desde a fundação da nossa empresa.
Fale conosco de segunda a sexta-feira, no horário comercial, ou visite
uma das nossas lojas. Pense no meio ambiente antes de imprimir."""
"""What a service might add without one telling word."""


@cache
def picture_of(text):
    return Image.open(io.BytesIO(render_page(pages(text), 1, 1300))).convert("L")


@cache
def photograph():
    clouds = Image.effect_mandelbrot((300, 400), (-1, -0.5, 0, 0.5), 40).filter(ImageFilter.GaussianBlur(1))
    return Image.merge("RGB", (clouds, Image.linear_gradient("L").resize(clouds.size), clouds))


def image(picture, share=1.0, columns=1, rows=1):
    """At the top of the page, shrunk to a share of its sides, in so many tiles."""

    def draw(canvas):
        width, height = 600 * share / columns, 800 * share / rows
        across, down = picture.width / columns, picture.height / rows
        for column in range(columns):
            for row in range(rows):
                tile = picture.crop((column * across, row * down, (column + 1) * across, (row + 1) * down))
                left = 300 * (1 - share) + column * width
                canvas.drawImage(ImageReader(tile), left, 800 - (row + 1) * height, width, height)

    return draw


def scan(text, *arguments, **options):
    return image(picture_of(text), *arguments, **options)


def typed(text, y=700, size=11, mode=0, x=50):
    def draw(canvas):
        block = canvas.beginText(x, y)
        block.setFont("Helvetica", size)
        block.setTextRenderMode(mode)
        block.textLines(text)
        block.setTextRenderMode(0)
        canvas.drawText(block)

    return draw


def along_the_edge(text):
    def draw(canvas):
        canvas.saveState()
        canvas.rotate(90)
        typed(text, y=-12, size=6, x=150)(canvas)
        canvas.restoreState()

    return draw


def in_form(inner):
    def draw(canvas):
        canvas.beginForm("page")
        inner(canvas)
        canvas.endForm()
        canvas.doForm("page")

    return draw


def outlined(text):
    """Letters as paths: a small square for each run of dark pixels."""

    def draw(canvas):
        picture, path = picture_of(text), canvas.beginPath()
        dot = 600 / picture.width
        dark = picture.point(lambda value: value < 140).tobytes()
        for run in re.finditer(b"\x01+", dark):
            row, column = divmod(run.start(), picture.width)
            path.rect(column * dot, 800 - row * dot, len(run[0]) * dot, dot)
        canvas.drawPath(path, stroke=0, fill=1)

    return draw


def garbled(text):
    """The letters show, but their font maps them to nothing that can be printed."""

    def edit(writer):
        font = writer.pages[0]["/Resources"]["/Font"]["/F1"]
        table = DecodedStreamObject()
        table.set_data(b"begincmap 1 beginbfrange <21> <FF> <E021> endbfrange endcmap")
        font[NameObject("/ToUnicode")] = writer._add_object(table)

    return edited(pages(text), edit)


def joined(*files):
    return edited(files[0], lambda writer: [writer.append(io.BytesIO(file)) for file in files[1:]])


def pdf(*sheets):
    """Each page is one thing to draw, or a list of them."""

    def draw(canvas):
        for sheet in sheets:
            for part in sheet if isinstance(sheet, list) else [sheet]:
                part(canvas)
            canvas.showPage()

    return drawn(draw)
