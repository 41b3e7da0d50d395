"""Wording that insurers share: the bank's payment slip and the general conditions."""

from dataclasses import replace

from documents.samples.template import Barcode, Clauses, Fields, Insurer, Template

GENERAL_CONDITIONS = Clauses(
    "Condições gerais",
    (
        "O contrato garante, até o limite de cada cobertura, os prejuízos causados pelos riscos contratados.",
        "O sinistro deve ser comunicado logo que conhecido, com os documentos que comprovem a ocorrência.",
        "Perde o direito à indenização quem agravar o risco de propósito ou prestar declaração inexata.",
        "As partes podem rescindir o contrato por acordo, com devolução proporcional do prêmio pago.",
    ),
)


def boleto(insurer: Insurer) -> Template:
    """One bank prints every insurer's slip, so only the issuer tells them apart."""
    receipt = Fields(
        "Recibo do pagador",
        (
            {"Beneficiário": f"{insurer.name} S.A.", "Agência / Código do beneficiário": "0000 / 00000-0"},
            {"Pagador": "{segurado}", "CPF": "{cpf}"},
            {"Número do documento": "{numero}", "Vencimento": "{vencimento}", "Valor": "{valor_parcela}"},
            {"Apólice": "{apolice}", "Parcela": "1 de {parcelas}", "Prêmio total": "{premio_total}"},
        ),
    )
    slip = Fields(
        "Banco Imaginário 000-0",
        (
            {"Local de pagamento": "Pagável em qualquer banco até o vencimento"},
            {"Beneficiário": f"{insurer.name} S.A.", "Vencimento": "{vencimento}"},
            {"Data do documento": "{emissao}", "Espécie": "Real", "Nosso número": "{nosso_numero}"},
            {"Carteira": "Simples", "Aceite": "Não", "Valor do documento": "{valor_parcela}"},
            {"Pagador": "{segurado}"},
            {"Endereço": "{endereco}", "Cidade": "{cidade}", "CEP": "{cep}"},
        ),
    )
    instructions = Clauses(
        "Instruções de responsabilidade do beneficiário",
        (
            "Após o vencimento, cobrar multa de 2% e juros de mora de 1% ao mês.",
            "Não receber depois de quinze dias de atraso. A falta de pagamento pode suspender a cobertura.",
        ),
    )
    barcode = Barcode("Autenticação mecânica - Ficha de compensação")
    issuer = replace(insurer, look="boxed", font="Helvetica")
    return Template(issuer, "Boleto", "v1", "Boleto de pagamento", (receipt, slip, instructions, barcode))
