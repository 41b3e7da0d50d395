"""Duna sells motor and rental insurance online, in plain language."""

from documents.samples.template import Clauses, Coverages, Fields, Insurer, Template

DUNA = Insurer(
    name="Duna Inventada Seguros",
    contact="Converse com a gente: 0800 000 0004 | duna.example.com",
    colour="#63399b",
    tint="#f1ecf8",
    font="Helvetica",
    look="tinted",
    logo_sides=6,
)

YOU = Fields(
    "Sobre você",
    ({"Seu nome": "{segurado}", "Seu CPF": "{cpf}"}, {"Seu e-mail": "{email}", "Seu celular": "{telefone}"}),
)
PLAN = Fields(
    "Seu plano",
    (
        {"Código da apólice": "{numero}", "Contratado em": "{emissao}", "Você paga": "{premio_total}"},
        {"Começa em": "{inicio_vigencia}", "Termina em": "{fim_vigencia}", "Como paga": "{pagamento}"},
    ),
)
COLUMNS = ("Proteção", "Pagamos até", "Preço")
MOTOR = (
    YOU,
    PLAN,
    Fields("Seu carro", ({"Modelo": "{veiculo}", "Placa": "{placa}", "Chassi": "{chassi}"},)),
    Coverages(
        "O que está protegido",
        COLUMNS,
        ("Roubo e furto", "Batida com perda total", "Conserto do seu carro", "Outros carros", "Alagamento"),
    ),
    Clauses(
        "Aconteceu alguma coisa?",
        (
            "Primeiro, veja se todos estão bem. Depois, abra o aplicativo e conte o que houve: mandamos o "
            "reboque e indicamos uma oficina perto de você.",
            "Nos consertos, sua parte é de {franquia}. O resto fica por nossa conta.",
        ),
        optional=("Você ganhou desconto por indicar um amigo.",),
    ),
)
RENTAL = (
    YOU,
    PLAN,
    Fields("Onde você vai morar", ({"Endereço": "{endereco}", "Bairro": "{bairro}", "Cidade": "{cidade}"},)),
    Coverages(
        "O que garantimos ao proprietário",
        COLUMNS,
        ("Aluguéis atrasados", "Condomínio", "Contas de água e luz", "Multa por rescisão", "Pintura"),
    ),
    Clauses(
        "Como a fiança funciona",
        (
            "Este seguro substitui o fiador no contrato de locação. Se o aluguel atrasar, adiantamos o valor "
            "ao dono do imóvel e combinamos com você a devolução.",
            "Entregou as chaves antes do prazo? Envie o termo de entrega e devolvemos o que não foi usado.",
        ),
    ),
)
CANCELLATION = (
    YOU,
    Fields(
        "Seu cancelamento",
        (
            {"Código do endosso": "{numero}", "Apólice encerrada": "{apolice}", "Pedido em": "{emissao}"},
            {"Último dia de proteção": "{inicio_vigencia}", "Vamos devolver": "{premio_total}"},
        ),
    ),
    Clauses(
        "E agora?",
        (
            "Recebemos seu pedido e já paramos as próximas cobranças. O reembolso cai na sua conta em até "
            "dez dias úteis, sem multa.",
            "Guarde este comprovante. Se mudar de ideia, é só fazer uma nova cotação pelo aplicativo.",
        ),
    ),
)

TEMPLATES = {
    "duna/apolice-auto/v1": Template(DUNA, "Apólice auto", "v1", "Sua apólice de seguro auto", MOTOR),
    "duna/apolice-fianca/v1": Template(DUNA, "Apólice fiança", "v1", "Sua apólice de seguro fiança", RENTAL),
    "duna/endosso/v1": Template(DUNA, "Endosso", "v1", "Endosso de cancelamento", CANCELLATION),
}
