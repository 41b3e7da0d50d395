"""Cerrado sells life insurance, in formal wording and a serif type."""

from documents.samples.template import Clauses, Coverages, Fields, Insurer, PageBreak, Signatures, Template
from documents.samples.wording.common import GENERAL_CONDITIONS

CERRADO = Insurer(
    name="Cerrado Hipotética Vida",
    contact="Ouvidoria 0800 000 0003 | cerrado.example.com",
    colour="#2c6140",
    tint="#e8f1ea",
    font="Times",
    look="ruled",
    logo_sides=3,
)

PERSON = Fields(
    "Qualificação da pessoa segurada",
    (
        {"Segurado(a)": "{segurado}"},
        {"Inscrição no CPF": "{cpf}", "Nascimento": "{nascimento}"},
        {"Domicílio": "{endereco}", "Comarca": "{cidade}"},
    ),
    inline=True,
)
CAPITAL = Coverages(
    "Capitais segurados",
    ("Evento coberto", "Capital", "Prêmio anual"),
    (
        "Morte por qualquer causa",
        "Morte acidental",
        "Invalidez permanente por acidente",
        "Diagnóstico de doença grave",
        "Diárias de internação",
        "Auxílio funeral",
    ),
)
BENEFICIARY = Fields(
    "Indicação de beneficiários",
    ({"Favorecido(a)": "{beneficiario}", "Quinhão": "100%"},),
    inline=True,
)
POLICY = (
    Fields(
        "Elementos do contrato",
        (
            {"Apólice individual": "{numero}", "Lavrada em": "{emissao}"},
            {"Termo inicial": "{inicio_vigencia}", "Termo final": "{fim_vigencia}"},
            {"Prêmio anual com tributos": "{premio_total}", "Cobrança": "{pagamento}"},
        ),
        inline=True,
    ),
    PERSON,
    CAPITAL,
    BENEFICIARY,
    Clauses(
        "Cláusulas particulares",
        (
            "Primeira. A sociedade obriga-se a pagar o capital aos beneficiários indicados, ocorrendo evento "
            "coberto durante a vigência. Na falta de indicação, observa-se a ordem prevista na lei civil.",
            "Segunda. Capitais e prêmios são corrigidos a cada aniversário pelo índice oficial de preços.",
        ),
        optional=("Parágrafo único. Fica dispensada a carência para acidentes pessoais.",),
    ),
    PageBreak(),
    GENERAL_CONDITIONS,
    Signatures(("Presidência", "Atuário responsável")),
)
PROPOSAL = (
    Fields("Protocolo", ({"Proposta de adesão": "{numero}", "Firmada em": "{emissao}"},), inline=True),
    PERSON,
    Fields(
        "Declaração pessoal de saúde",
        (
            {"Encontra-se em plena atividade de trabalho": "Sim"},
            {"Submeteu-se a cirurgia ou internação nos últimos cinco anos": "Não"},
            {"Faz uso contínuo de medicamentos": "Não", "Pratica esporte de risco": "Não"},
        ),
        inline=True,
    ),
    CAPITAL,
    BENEFICIARY,
    Clauses(
        "Termo de ciência",
        (
            "O signatário afirma nada ter omitido sobre seu estado de saúde e concorda com o prêmio anual de "
            "{premio_total}, devido somente após a aceitação pela sociedade.",
        ),
    ),
    Signatures(("Signatário", "Testemunha")),
)
ENDORSEMENT = (
    Fields(
        "Referência",
        (
            {"Aditivo": "{numero}", "Apólice aditada": "{apolice}"},
            {"Lavrado em": "{emissao}", "Eficaz desde": "{inicio_vigencia}"},
        ),
        inline=True,
    ),
    PERSON,
    BENEFICIARY,
    Clauses(
        "Objeto do aditamento",
        (
            "Por manifestação expressa da pessoa segurada, revogam-se as indicações anteriores, passando o "
            "capital a ser devido a quem consta neste instrumento.",
            "O presente aditivo não gera cobrança nem restituição e ratifica tudo o que nele não se alterou.",
        ),
    ),
    Signatures(("Presidência", "Requerente")),
)

TEMPLATES = {
    "cerrado/apolice-vida/v1": Template(CERRADO, "Apólice vida", "v1", "Apólice de Seguro de Vida", POLICY),
    "cerrado/proposta-vida/v1": Template(CERRADO, "Proposta vida", "v1", "Proposta de Adesão", PROPOSAL),
    "cerrado/endosso/v1": Template(CERRADO, "Endosso", "v1", "Endosso de Troca de Beneficiário", ENDORSEMENT),
}
