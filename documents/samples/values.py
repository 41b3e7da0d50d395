"""Invented people, places, vehicles and amounts, written as a Brazilian document prints them."""

import datetime
import string
from random import Random

FIRST_NAMES = (
    "Ana, Beatriz, Bruno, Camila, Carlos, Daniela, Eduardo, Fernanda, Gabriel, Helena, Igor, Joana, João, "
    "Larissa, Lucas, Marcelo, Mariana, Otávio, Patrícia, Rafael, Renata, Sérgio, Tatiana, Vinícius"
)
SURNAMES = (
    "Almeida, Araújo, Barbosa, Cardoso, Carvalho, Ferreira, Gomes, Gonçalves, Lima, Martins, Mendes, "
    "Moreira, Nascimento, Nogueira, Oliveira, Pereira, Ribeiro, Rodrigues, Santos, Silva, Souza, Teixeira"
)
STREETS = "Rua das Acácias, Avenida dos Ipês, Rua do Mirante, Alameda das Gaivotas, Travessa do Moinho"
DISTRICTS = "Centro, Jardim Primavera, Vila Nova, Boa Vista, Parque das Águas, Alto da Colina"
CITIES = "Campinas/SP, Curitiba/PR, Recife/PE, Belo Horizonte/MG, Goiânia/GO, Niterói/RJ, Belém/PA"
VEHICLES = "Faísca Hatch 1.0, Ventania Sedã 1.6, Trilha Utilitário 2.0, Brisa Compacto 1.3, Sertão Picape 2.8"
BROKERS = "Exemplo Corretora Ltda., Modelo Corretagem Ltda., Amostra Corretora de Seguros"


def pick(rng: Random, choices: str) -> str:
    return rng.choice(choices.split(", "))


def digits(rng: Random, mask: str) -> str:
    """Fill a mask with a random digit for each `#` and a random capital for each `?`."""
    # Chassis numbers never hold I, O or Q.
    alphabets = {"#": string.digits, "?": "ABCDEFGHJKLMNPRSTUVWXYZ"}
    return "".join(rng.choice(alphabets[mark]) if mark in alphabets else mark for mark in mask)


def money(cents: int) -> str:
    return f"R$ {cents // 100:,}".replace(",", ".") + f",{cents % 100:02}"


def invent_person(rng: Random) -> str:
    return " ".join([pick(rng, FIRST_NAMES), *rng.sample(SURNAMES.split(", "), 2)])


def invent_cpf(rng: Random) -> str:
    number = [rng.randrange(10) for _ in range(9)]
    for _ in range(2):
        total = sum(weight * digit for weight, digit in enumerate(reversed(number), start=2))
        number.append(total * 10 % 11 % 10)
    return "{}{}{}.{}{}{}.{}{}{}-{}{}".format(*number)


def invent_coverages(rng: Random, items: tuple[str, ...]) -> list[tuple[str, int, int]]:
    """Rows of name, limit and premium, in cents."""
    count = rng.randint(max(1, len(items) - 3), len(items))
    return [(item, rng.randint(2, 60) * 500_000, rng.randint(4_000, 90_000)) for item in items[:count]]


def invent_values(rng: Random, issued: datetime.date, net_premium: int) -> dict[str, str]:
    def day(offset: int) -> str:
        return f"{issued + datetime.timedelta(days=offset):%d/%m/%Y}"

    start = rng.randint(0, 10)
    tax = round(net_premium * 0.0738)
    instalments = rng.choice([2, 4, 6, 10])
    instalment = (net_premium + tax) // instalments
    year = issued.year - rng.randint(1, 8)
    return {
        "numero": digits(rng, "##.###.######"),
        "apolice": digits(rng, "##.###.######"),
        "proposta": digits(rng, "########"),
        "emissao": day(0),
        "inicio_vigencia": day(start),
        "fim_vigencia": day(start + 365),
        "vencimento": day(15),
        "segurado": invent_person(rng),
        "beneficiario": invent_person(rng),
        "cpf": invent_cpf(rng),
        "nascimento": day(-rng.randint(21 * 365, 70 * 365)),
        "endereco": f"{pick(rng, STREETS)}, {rng.randint(10, 2999)}",
        "bairro": pick(rng, DISTRICTS),
        "cidade": pick(rng, CITIES),
        "cep": digits(rng, "#####-###"),
        "telefone": digits(rng, "(00) 9####-####"),
        "email": digits(rng, "cliente#####@example.com"),
        "veiculo": pick(rng, VEHICLES),
        "ano": f"{year}/{year + 1}",
        "placa": digits(rng, "???#?##"),
        "chassi": digits(rng, "9??##?##??#######"),
        "bonus": str(rng.randint(0, 10)),
        "franquia": money(rng.randint(15, 70) * 10_000),
        "imovel": pick(rng, "Casa, Apartamento, Sobrado"),
        "area": f"{rng.randint(45, 320)} m²",
        "corretor": pick(rng, BROKERS),
        "susep": digits(rng, "00000.######/####-##"),
        "premio_liquido": money(net_premium),
        "iof": money(tax),
        "premio_total": money(net_premium + tax),
        "parcelas": str(instalments),
        "valor_parcela": money(instalment),
        "pagamento": pick(rng, "Boleto, Débito em conta, Cartão de crédito"),
        "nosso_numero": digits(rng, "###/########-#"),
        # Bank 000 does not exist, so nobody can pay a sample.
        "linha_digitavel": digits(rng, "0009#.##### #####.###### #####.###### # ####") + f"{instalment:010}",
    }
