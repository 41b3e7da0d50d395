"""Aurora sells motor insurance. Its two policy versions are near twins."""

from dataclasses import replace

from documents.samples.template import Clauses, Coverages, Fields, Insurer, Signatures, Template
from documents.samples.wording.common import boleto

AURORA = Insurer(
    name="Aurora Fictícia Seguros",
    contact="Central de atendimento 0800 000 0001 | aurora.example.com",
    colour="#b4451f",
    tint="#fbeae2",
    font="Helvetica",
    look="band",
    logo_sides=8,
)

POLICY = Fields(
    "Dados da apólice",
    (
        {"Apólice nº": "{numero}", "Proposta": "{proposta}", "Data de emissão": "{emissao}"},
        {"Início de vigência": "{inicio_vigencia}", "Fim de vigência": "{fim_vigencia}", "Bônus": "{bonus}"},
    ),
)
POLICY_V2 = Fields(
    "Identificação do contrato",
    (
        {"Número da apólice": "{numero}", "Proposta de origem": "{proposta}", "Emitida em": "{emissao}"},
        POLICY.rows[1],
    ),
)
INSURED = Fields(
    "Dados do segurado",
    (
        {"Nome": "{segurado}", "CPF": "{cpf}"},
        {"Endereço": "{endereco}", "Cidade": "{cidade}"},
        {"E-mail": "{email}", "Telefone": "{telefone}"},
    ),
    inline=True,
)
VEHICLE = Fields(
    "Veículo segurado",
    (
        {"Marca e modelo": "{veiculo}", "Ano": "{ano}", "Placa": "{placa}"},
        {"Chassi": "{chassi}", "CEP de pernoite": "{cep}", "Franquia": "{franquia}"},
    ),
)
COVERAGES = Coverages(
    "Coberturas contratadas",
    ("Cobertura", "Limite de indenização", "Prêmio"),
    (
        "Colisão, incêndio e roubo",
        "Danos materiais a terceiros",
        "Danos corporais a terceiros",
        "Acidentes de passageiros",
        "Vidros e faróis",
        "Carro reserva",
    ),
)
PREMIUM = Fields(
    "Demonstrativo do prêmio",
    (
        {"Prêmio líquido": "{premio_liquido}", "IOF": "{iof}", "Prêmio total": "{premio_total}"},
        {"Forma de pagamento": "{pagamento}", "Parcelas": "{parcelas}", "Corretor": "{corretor}"},
    ),
)
TERMS = Clauses(
    "Disposições do seguro",
    (
        "A seguradora, com base nas declarações da proposta, garante o veículo descrito nesta apólice contra "
        "os riscos contratados, conforme as condições gerais do processo SUSEP {susep}.",
        "Em caso de sinistro, avise a central de atendimento e aguarde a vistoria antes de qualquer reparo.",
    ),
    optional=("O guincho está incluído em todo o território nacional.",),
)
TERMS_V2 = replace(
    TERMS,
    paragraphs=(
        TERMS.paragraphs[0],
        "Comunique o sinistro pelo aplicativo, enviando fotos dos danos. Seus dados pessoais são tratados "
        "apenas para a execução deste contrato, nos termos da lei de proteção de dados.",
    ),
)
PROPOSAL = (
    Fields(
        "Dados da proposta",
        (
            {"Proposta nº": "{numero}", "Data do cálculo": "{emissao}", "Válida até": "{vencimento}"},
            {"Início pretendido": "{inicio_vigencia}", "Término pretendido": "{fim_vigencia}"},
        ),
    ),
    replace(INSURED, heading="Dados do proponente"),
    replace(VEHICLE, heading="Veículo a segurar"),
    replace(COVERAGES, heading="Coberturas solicitadas"),
    PREMIUM,
    Clauses(
        "Declaração do proponente",
        (
            "Declaro que as respostas ao questionário de risco são verdadeiras e que li as condições gerais. "
            "Sei que esta proposta não garante cobertura e que a aceitação depende da análise do risco.",
        ),
    ),
    Signatures(("Assinatura do proponente", "Assinatura do corretor")),
)
ENDORSEMENT = (
    Fields(
        "Dados do endosso",
        (
            {"Endosso nº": "{numero}", "Apólice alterada": "{apolice}", "Data de emissão": "{emissao}"},
            {"Efeito a partir de": "{inicio_vigencia}", "Até": "{fim_vigencia}", "Motivo": "Substituição"},
        ),
    ),
    INSURED,
    replace(VEHICLE, heading="Novo veículo"),
    Fields(
        "Diferença a cobrar",
        ({"Prêmio adicional": "{premio_liquido}", "IOF": "{iof}", "Total do endosso": "{premio_total}"},),
    ),
    Clauses(
        "Alteração contratada",
        (
            "A pedido do segurado, o veículo anterior deixa de ter cobertura e é substituído pelo descrito "
            "acima. Este endosso integra a apólice, cujas demais condições permanecem inalteradas.",
        ),
        optional=("A substituição foi aceita com dispensa de vistoria.",),
    ),
    Signatures(("Diretoria de operações",)),
)

POLICY_TITLE = "Apólice de seguro de automóvel"
TEMPLATES = {
    "aurora/apolice-auto/v1": Template(
        AURORA, "Apólice auto", "v1", POLICY_TITLE, (POLICY, INSURED, VEHICLE, COVERAGES, PREMIUM, TERMS)
    ),
    "aurora/apolice-auto/v2": Template(
        AURORA,
        "Apólice auto",
        "v2",
        POLICY_TITLE,
        (POLICY_V2, INSURED, PREMIUM, VEHICLE, COVERAGES, TERMS_V2),
    ),
    "aurora/proposta-auto/v1": Template(AURORA, "Proposta auto", "v1", "Proposta de seguro auto", PROPOSAL),
    "aurora/endosso/v1": Template(AURORA, "Endosso", "v1", "Endosso de substituição de veículo", ENDORSEMENT),
    "aurora/boleto/v1": boleto(AURORA),
}
