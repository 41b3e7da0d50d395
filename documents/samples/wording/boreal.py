"""Boreal sells home insurance, on boxed forms."""

from documents.samples.template import Clauses, Coverages, Fields, Insurer, PageBreak, Signatures, Template
from documents.samples.wording.common import GENERAL_CONDITIONS, boleto

BOREAL = Insurer(
    name="Boreal Imaginária Seguradora",
    contact="Fale conosco 0800 000 0002 | boreal.example.com",
    colour="#1d4f86",
    tint="#e6eef7",
    font="Helvetica",
    look="boxed",
    logo_sides=4,
)

HOLDER = Fields(
    "TITULAR DO SEGURO",
    (
        {"Nome completo": "{segurado}"},
        {"CPF": "{cpf}", "Celular": "{telefone}", "Correio eletrônico": "{email}"},
    ),
)
HOME = Fields(
    "LOCAL DO RISCO",
    (
        {"Logradouro": "{endereco}", "Bairro": "{bairro}", "Município": "{cidade}"},
        {"Tipo de moradia": "{imovel}", "Área construída": "{area}", "CEP": "{cep}"},
    ),
)
GUARANTEES = Coverages(
    "QUADRO DE GARANTIAS",
    ("Garantia", "Importância segurada", "Custo"),
    (
        "Incêndio, raio e explosão",
        "Danos elétricos",
        "Vendaval e granizo",
        "Furto qualificado de bens",
        "Responsabilidade civil familiar",
        "Perda de aluguel",
        "Ruptura de tubulações",
    ),
)
COST = Fields(
    "CUSTO DO SEGURO",
    ({"Valor líquido": "{premio_liquido}", "Imposto": "{iof}", "Total a pagar": "{premio_total}"},),
)
POLICY = (
    Fields(
        "CONTRATO",
        (
            {"Nº da apólice": "{numero}", "Emissão": "{emissao}", "Registro do produto": "{susep}"},
            {"Das 24h de": "{inicio_vigencia}", "Às 24h de": "{fim_vigencia}", "Corretora": "{corretor}"},
        ),
    ),
    HOLDER,
    HOME,
    GUARANTEES,
    COST,
    Clauses(
        "OBSERVAÇÕES",
        (
            "Estão protegidos o prédio e o conteúdo da residência habitual, construída em alvenaria. Joias, "
            "obras de arte e dinheiro em espécie não fazem parte dos bens garantidos.",
            "A desocupação do imóvel por mais de trinta dias seguidos deve ser informada por escrito.",
        ),
        optional=("Inclui chaveiro e encanador emergenciais.", "Concedido desconto por alarme monitorado."),
    ),
    PageBreak(),
    GENERAL_CONDITIONS,
    Signatures(("Superintendência de ramos elementares",)),
)
PROPOSAL = (
    Fields(
        "PEDIDO", ({"Nº da proposta": "{numero}", "Recebida em": "{emissao}", "Corretora": "{corretor}"},)
    ),
    HOLDER,
    HOME,
    Fields(
        "QUESTIONÁRIO DO IMÓVEL",
        (
            {"As paredes são de alvenaria": "Sim", "Há atividade comercial no local": "Não"},
            {"Faz divisa com terreno baldio": "Não", "Houve sinistro nos últimos anos": "Não"},
        ),
        inline=True,
    ),
    GUARANTEES,
    COST,
    Clauses(
        "AUTORIZAÇÃO",
        (
            "Solicito a contratação das garantias acima e autorizo a inspeção da moradia. A companhia "
            "responderá a este pedido em até quinze dias, justificando eventual recusa.",
        ),
    ),
    Signatures(("Solicitante", "Corretora responsável")),
)

TEMPLATES = {
    "boreal/apolice-residencial/v1": Template(
        BOREAL, "Apólice residencial", "v1", "APÓLICE DE SEGURO RESIDENCIAL", POLICY
    ),
    "boreal/proposta-residencial/v1": Template(
        BOREAL, "Proposta residencial", "v1", "PROPOSTA DE SEGURO RESIDENCIAL", PROPOSAL
    ),
    "boreal/boleto/v1": boleto(BOREAL),
}
