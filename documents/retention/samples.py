"""A made-up retention history of a fictitious office, in method B's export layout."""

import csv
import io
import random

# For each period: the subject of a memorandum, and sentences that it may hold.
TOPICS = {
    "Enquanto vigora": (
        "Norma interna",
        "Fica aprovado o regimento do comitê|A presente instrução revoga as anteriores|"
        "O manual de procedimentos passa a valer na publicação|As alçadas de aprovação seguem o anexo",
    ),
    "1 ano": (
        "Convite e agenda",
        "Convidamos para a confraternização de fim de ano|Fica reservada a sala de reuniões|"
        "Confirme presença na palestra da semana|Segue a pauta do encontro mensal",
    ),
    "2 anos": (
        "Manutenção predial",
        "Solicito o conserto do ar-condicionado|A limpeza da caixa d'água ocorrerá no sábado|"
        "O elevador passará por revisão preventiva|Peço a troca das lâmpadas do corredor",
    ),
    "3 anos": (
        "Treinamento",
        "Estão abertas as inscrições do curso de atendimento|Encaminho a lista de frequência da turma|"
        "O instrutor entregou a avaliação dos participantes|Os certificados de capacitação foram emitidos",
    ),
    "4 anos": (
        "Almoxarifado",
        "Requisito papel e cartuchos para o setor|O inventário do estoque apontou divergência|"
        "O material foi conferido no recebimento|Informo a baixa de bens inservíveis",
    ),
    "5 anos": (
        "Prestação de contas",
        "Encaminho as notas fiscais do fornecedor|O reembolso das diárias foi autorizado|"
        "A conciliação bancária fechou sem pendências|O balancete segue para a auditoria",
    ),
    "6 anos": (
        "Sinistro",
        "A regulação concluiu pela indenização integral|O laudo da vistoria descreve as avarias|"
        "O salvado segue para leilão|A oficina apresentou o orçamento do reparo",
    ),
    "7 anos": (
        "Pessoal",
        "A escala de férias foi homologada|Segue a folha de ponto com as horas extras|"
        "O atestado justifica o afastamento|A licença foi concedida pela chefia",
    ),
}
COURTESIES = (
    "Encaminho para ciência e providências",
    "Em resposta ao memorando anterior",
    "Permaneço à disposição",
)


def history_csv(rows: int, seed: int = 0) -> bytes:
    """Make a CSV of labelled memoranda.

    Some stray into another subject, so that a model has something to doubt.
    """
    lots, output = random.Random(seed), io.StringIO()
    writer = csv.writer(output)
    writer.writerow(["id", "html", "id_temporalidade", "ds_fase_corrente"])
    periods = list(TOPICS)
    for number in range(rows):
        period = periods[number % len(periods)]
        subject, sentences = TOPICS[period]
        body = lots.sample(sentences.split("|"), lots.randint(1, 3)) + lots.sample(COURTESIES, 2)
        body += [lots.choice(TOPICS[lots.choice(periods)][1].split("|")) for _ in range(lots.randrange(3))]
        lots.shuffle(body)
        heading = f"Memorando fictício {seed}-{number}" + (f": {subject}" if lots.random() < 0.6 else "")
        html = f'<div id="conteudoDocumento"><h1>{heading}</h1><p>{". ".join(body)}.</p></div>'
        writer.writerow([f"{seed}-{number}", html, periods.index(period) + 1, period])
    return output.getvalue().encode()
