"""The words that announce a person, and those that are never part of one. All lower case, without accents."""


def _words(text: str) -> frozenset[str]:
    return frozenset(text.split())


PORTUGUESE_PARTICLES = _words("de da do das dos")
PARTICLES = PORTUGUESE_PARTICLES | _words("di du del della dal dalla van von der den la le el al bin ibn ben")
GENERATIONS = _words("filho filha neto neta junior jr sobrinho sobrinha")
# Given names cut short: by leaving their middle out, as in "Fco.", or before an ordinal mark, as in "Antº".
CONTRACTED_NAMES = _words("ma fco fca anto apda apdo rdo rda fdo fda")
SHORT_NAMES = CONTRACTED_NAMES | _words(
    "m j f ant fc fr fran franc ap apar apd rd raim seb sebast bened conc fern"
)

# Field labels whose value is usually a person.
LABELS = _words("""
    nome nomes sobrenome apelido segurado segurada segurados proponente condutor condutora condutores
    corretor beneficiario beneficiaria beneficiarios pagador pagadora sacado sacada sacador avalista
    cedente favorecido favorecida titular dependente dependentes conjuge estipulante tomador cliente
    contratante contratado contratada proprietario proprietaria motorista responsavel responsaveis
    representante procurador procuradora testemunha testemunhas declarante requerente requerido requerida
    interessado interessada interessados paciente destinatario destinataria remetente emitente locador
    locadora locatario locataria fiador fiadora comprador compradora vendedor vendedora devedor devedora
    credor consumidor funcionario funcionaria empregado empregada colaborador aluno aluna candidato
    candidata vitima terceiro sinistrado reclamante reclamado reclamada autor autora reu advogado advogada
    advogados relator relatora revisor agravante agravado agravada apelante apelado apelada recorrente
    recorrido recorrida embargante embargado embargada impetrante outorgante outorgado mae pai filiacao
    contato assinatura assinado atendente vistoriador perito produtor operador portador passageiro
    solicitante participante socio socia inquilino herdeiro recebedor subscritor usuario atenciosamente
    correu ofendido ofendida indiciado indiciada querelante querelado depoente informante inventariante
    regulador cordialmente adjuster operator salesperson preparer
    name names surname insured policyholder holder applicant driver drivers beneficiary customer client
    contact attn attention payer payee buyer seller tenant owner spouse patient employee broker agent
    claimant recipient sender signature signed witness taxpayer proposer author sincerely regards
    vorname nachname ansprechpartner kunde versicherungsnehmer sachbearbeiter bearbeiter kontakt
    empfanger inhaber kontoinhaber geschaftsfuhrer nom prenom assure souscripteur conducteur destinataire
    nombre apellido apellidos asegurado
""")
LABEL_PAIRS = frozenset(
    (first, second)
    for firsts, seconds in (
        ("bill billed ship sold invoice issued pay deliver", "to"),
        ("prepared approved issued created written", "by for"),
        (
            "elaborado emitido aprovado conferido recebido atendido preenchido representado representada",
            "por",
        ),
        ("razao", "social"),
        ("aos", "cuidados"),
    )
    for first in firsts.split()
    for second in seconds.split()
)
# Words between a label and its value.
QUALIFIERS = _words("""
    completo completa principal social civil legal adicional habitual eventual secundario tecnico tecnica
    final eletronicamente digitalmente por of the full first last main named additional a as o s es
""")
# "Nome do banco" announces no person.
THINGS = _words("""
    fantasia banco produto plano arquivo seguradora empresa cobertura evento estadio municipio cidade
    company product bank file plan insurer carrier
""")
# Words that stand before a person in running text: nearly always, and often.
HONORIFICS = _words("sr sra srta dr dra prof profa min mr mrs herr herrn frau mme mlle")
TITLES = HONORIFICS | _words("""
    srs senhor senhora senhores doutor doutora professor professora dona eng ministro ministra ministros
    rel des desembargador desembargadora desembargadores juiz juiza
    conselheiro conselheira deputado deputada senador senadora vereador prefeito prefeita governador
    presidente diretor diretora gerente secretario secretaria servidor servidora delegado delegada
    promotor promotora defensor defensora acusado acusada denunciado denunciada soldado sargento tenente
    capitao coronel medico medica fiscal tesoureiro supervisor coordenador coordenadora assessor arbitro
    sd cb sgt ten maj cel almirante suboficial subtenente recruta
    prezado prezada ola eu nomear exonerar designar dispensar ms miss dear hello hi monsieur madame
""")
CORPS = _words("pm bm ex ep ev aer mar fn")
# Ordinary words that stand before a person in a sentence.
PERSONS = _words("""
    filho filha neto neta sobrinho sobrinha irmao irma esposa esposo marido companheiro companheira tio tia
    primo prima avo genro nora sogro sogra cunhado cunhada namorado namorada amigo amiga colega vizinho
    vizinha menor adolescente crianca jovem falecido falecida policial agente cabo major vulgo
    chamado chamada
""")
# Formal Portuguese puts an article before a company or a thing, and none before a person.
ARTICLES = _words("o a os as do da dos das no na nos nas ao aos pelo pela pelos pelas um uma")
PREPOSITIONS = _words("de por para com contra segundo conforme entre sobre que quando como e ou")
PLACES = _words("em cidade municipio comarca bairro distrito estado regiao marca modelo sistema programa")
# Words that follow a person.
IDENTIFIERS = _words("""
    cpf rg cnh oab crm matricula matr mat portador portadora inscrito inscrita nascido nascida brasileiro
    brasileira casado casada solteiro solteira residente ssn
""")
# A name that follows one of these is an institution's or a place's.
SAINTS = _words("sao santa santo san saint")
NAMESAKES = SAINTS | _words("""
    fundacao instituto hospital escola colegio universidade faculdade estadio arena aeroporto edificio
    condominio teatro museu parque jardim vila lei praia
""")
# Unlisted words beside one of these are an organisation's name.
ORGANISATIONS = _words("""
    banco cia companhia seguros seguradora seguradoras resseguros previdencia capitalizacao corretora ltda
    eireli federacao confederacao associacao sindicato cooperativa clube sociedade empresa grupo
    industria comercio servicos transportes consultoria engenharia construtora administradora editora
    distribuidora participacoes empreendimentos assistencia prefeitura ministerio tribunal futebol esporte
    inc llc ltd limited plc corp corporation company insurance assurance bank group holdings services gmbh
    ag kg sarl sas versicherung
""")
INSURERS = _words("seguros seguradora cia companhia previdencia insurance assurance")
STREETS = _words("""
    rua avenida av avda alameda al travessa trav tv praca pca rodovia rod estrada estr largo viela beco
    ladeira servidao r rue calle boulevard bd chemin allee impasse avenue
""")
ADDRESS_FIELDS = _words(
    "cep cpf cnpj bairro cidade municipio uf complemento telefone tel fone email city zip"
)
STREET_ENDINGS = _words("""
    street st road rd avenue ave lane ln drive dr way boulevard blvd court ct place close crescent square
    terrace highway parkway
""")
ADDRESS_LABELS = _words("endereco logradouro address anschrift adresse morada")
ADDRESS_PARTS = _words("""
    n no nr num numero s sn apto apt ap apartamento bloco bl casa sala andar lote lt quadra qd conjunto
    conj cj km fundos torre loja suite unit
""")
NOT_PLATES = _words("""
    iso nbr iec din lei ano cep nfe cod art jan fev feb mar abr apr mai may jun jul ago aug set sep out oct
    nov dez dec
""")

# Names too, but mostly places and months: they continue a name and are weak evidence of one.
WEAK_NAMES = _words("""
    brasil brazil portugal franca america europa argentina italia bahia parana amazonas acre para goias
    ceara paraiba pernambuco piaui maranhao roraima rondonia amapa tocantins sergipe alagoas brasilia
    salvador vitoria fortaleza natal recife belem palmas macapa teresina lisboa porto paris london berlin
    washington alexandria india hong kong january janeiro marco abril maio april may june august jan mar
    nascimento real
""")
FIXED_PAIRS = frozenset(
    tuple(pair.split("-"))
    for pair in _words("""
        porto-seguro porto-alegre porto-velho belo-horizonte minas-gerais mato-grosso joao-pessoa boa-vista
        campo-grande rio-branco rio-grande sul-america tokio-marine mercedes-benz ribeirao-preto new-york
        danos-morais habeas-corpus bel-air dias-uteis dias-corridos
    """)
)
_GRAMMAR = _words("""
    a o as os e ou em no na nos nas ao aos com sem por pelo pela pelos pelas para que se um uma nao sim este
    esta esse essa seu sua sob sobre entre ate como conforme foi sera tem deve devera pode podera declara
    the of and or to for in on at by with from is are was has have if not this that your our you we any all
    und oder fur mit die den dem im et ou les au aux pour sur par
""")
_FORM_WORDS = _words("""
    cnpj cep uf ie pis nit ctps susep iof fipe renavam pix nf nfe icms iss inss fgts irrf ddd sac cnae ibge
    data nasc idade sexo genero estado cidade bairro municipio pais complemento telefone tel fone celular cel
    fax email mail site profissao ocupacao nacionalidade naturalidade parentesco percentual participacao
    documento doc identidade orgao emissor expedicao emissao validade vigencia vencimento inicio fim termino
    apolice proposta endosso boleto fatura recibo contrato processo protocolo certificado sinistro seguro
    ramo cobertura coberturas premio franquia limite capital valor total parcela parcelas pagamento forma
    veiculo placa chassi marca modelo ano cor uso categoria codigo cod numero registro inscricao agencia
    conta tipo classe bonus item dados informacoes condicoes gerais observacoes descricao local pessoa
    fisica juridica masculino feminino divorciado divorciada viuvo viuva cargo funcao renda assunto ementa
    acordao voto relatorio vogal turma pagina pag auto automovel residencial sucursal filial cpfs me mei epp
    nosso nossa irmao esposa esposo marido companheiro companheira enteado enteada tio tia avo outro
    outros outra titularidade situacao status plano tempo prazo periodo quantidade
    proprio propria mesmo mesma informado indeterminado nenhum pdf docx xls xlsx odt rtf txt www http https
    date birth dob phone mobile city state zip postcode country number policy invoice amount premium code
    id tax vat description details information page period vehicle account occupation gender
    iban bic datum telefon rechnung nummer facture
""")
_BRANDS = _words("""
    bradesco itau unibanco santander caixa sicoob sicredi nubank banrisul mapfre allianz sulamerica zurich
    sompo hdi liberty chubb axa generali mitsui sumitomo icatu metlife prudential unimed suhai yelum youse
    fiat volkswagen vw chevrolet toyota hyundai renault nissan peugeot citroen jeep bmw audi kia mitsubishi
    exmo exma ilmo ilma covid microsoft adobe acrobat excel word powerpoint google mastercard visa
""")
# Fixed words that some people also bear, when another word of the name comes first.
OCCASIONAL_NAMES = _words("pessoa brasileiro pais cidade mei min page holder driver street renault an in")
# Words by which running text is Portuguese, and not English or German.
PORTUGUESE_GRAMMAR = (ARTICLES | PREPOSITIONS | _words("em nao foi sua")) - _words("a as do no das um")
FIELD_WORDS = LABELS | ADDRESS_LABELS | THINGS | _FORM_WORDS
FIXED_WORDS = (
    LABELS | TITLES | IDENTIFIERS | ORGANISATIONS | ADDRESS_LABELS | THINGS | _GRAMMAR | _FORM_WORDS | _BRANDS
) | _words("completo principal social civil legal rua avenida av rodovia travessa street road avenue")
