"""Names that are common in Brazil, of which the packages' lists lack many. Lower case, without accents."""

from documents.privacy.lexicon import Names

_GIVEN = """
    abel abelardo abigail abilio abraao acacio adail adailton adair adalberto adalgisa adalto adao adauto
    adeilson adelaide adelar adelia adelina adelino adelmo adelson ademar ademir adenilson aderbal adilson
    adir admilson adolfo adonias adriano adriel adriele afranio agenor agnaldo agostinho aguinaldo ahmed aida
    ailton airton akemi akira alaide alair alan alana albertina albino alceu alcides alcione alda aldair
    aldemir aldenora aldir aldo alessandra alessandro alexsandra alexsandro aline alipio alisson allan
    almerinda almir aloisio altair altamiro aluisio aluizio alzira amadeu amarildo amaro amauri amaury amelia
    americo amilton ananias anderson andreia andressa andreza anesio angelita anisio anita anselmo antenor
    antonieta aparecida aparecido araci aracy ari ariane ariovaldo aristides arlete arlindo armando arnaldo
    aroldo ary ataide atila augusta aurea aurelio auxiliadora avelino ayrton baltazar bartolomeu belmiro
    benedita benedito benicio benta bento berenice bernadete bernardino betania bete beto braulio brenda breno
    cacilda caetano caique candida candido carine carlito carmelita carmem cassia cassiano cassio catia caua
    celia celina celio celso cesar cezar cibele cicera cicero cida cilene cinthia cintia cirilo ciro clarice
    claudemir claudete claudinei claudio clayton cleber cleide cleiton clelia clemente cleonice cleusa cleuza
    clodoaldo clotilde clovis conceicao cosme creusa creuza cristiane cristiano cristovao daiana daiane dalila
    dalton dalva damaris damiana damiao daniele danielle danilo dante darci darcy dario darlan davi dayana
    dayane dayse debora decio deise deivid delcio delma demetrio denilson denis denise deolinda diego dilma
    dilson dimas dina dionisio dirce dirceu divina divino djalma dolores domingas domingos donizete doralice
    dorival douglas dulce dulcineia durval eder ederson edgar edgard edilene edileuza edilson edimar edina
    edinaldo edir edison edite edith edivaldo edmar edmilson edmundo edna ednaldo edneia edson edvaldo egidio
    elaine elcio elder elenice eli eliana eliane elias eliel eliene eliete eliezer elio elis elisabete
    elisangela eliseu elizabete elizangela elizete elizeu eloi eloisa elson elton elvira elza emanuel emanuele
    emerson enio enzo erasmo eric erica erick erico erika erivaldo ernandes ernani ernesto esmeralda estela
    ester estevao etelvina euclides eudes eugenio eunice eurico euripedes eusebio evaldo evandro evanildo
    evaristo evelyn everaldo everton expedito ezequiel fabiana fabiane fabiano fabiola fabricia fabricio
    fagner fatima fausto felicio felix fidelis filomena firmino flavia flavio floriano franciele francine
    francinete francisca frederico gabriele geni genilson genival genivaldo geovana geovane geralda geraldo
    gerson gertrudes getulio gilberto gilda gildo gilmar gilmara gilson gilvan giovana giovani gisele gislaine
    gislene givaldo glaucia glauco gleice gleison graca gracas graziela graziele guiomar gumercindo hamilton
    haroldo heitor helder helio heloisa henrique herculano hermes herminio hilario hilda hildebrando hiroshi
    homero horacio humberto iago iara ibrahim idalina ieda igor ilda ilza inacio ines ingrid iolanda iracema
    iraci irene irineu isaac isabele isadora isaias isaura ismael israel italo itamar ivan ivana ivanete ivani
    ivanilda ivanildo ivete ivo ivone ivonete izabel izaias izaura jaci jacinto jacira jackson jacqueline
    jader jadir jailson jailton jaime jair jairo jamil janaina jandira jane janete janice janio jaqueline
    jarbas jeane jeferson jefferson jenifer jeova jeremias jeronimo jessica joab joao joaquina jocelia joel
    joelma joelson joice jonas jonatas jonathan jordana joseane josefa josefina joselia joselito josenildo
    josiane josias josiel josimar josue jovelina joyce juarez jucelia judite juliano julieta juraci jurandir
    jurema juscelino jussara justino juvenal kaique karen karina karine karla katia kaua kauan kazuo keila
    kelly kenji kleber laercio laerte lais larissa laudelino laurinda lauro lazaro lea leandro leda leia leila
    lenir lenita leomar leoncio leonel leonice leonidas leonilda leonor leopoldo leticia levi lidia lidiane
    ligia lilian liliane lindalva lindomar lineu livia lorena lourdes lourenco lourival luan luana lucelia
    luciana luciane luciano luciene lucilene lucimar lucimara lucineia lucineide lucio ludmila luiz luiza
    lurdes luzia luzinete madalena magali magda magno maicon maira manoel manoela mara marcela marcelino
    marcia marcilio marcio marcondes margarete margareth marilda marilene marilia marinalva marines marinete
    marisa maristela mariza marizete marlene marli marlon marluce marly matias maura mauricio maurilio mauro
    mayara meire messias michele micheli milena milton miria miriam mirian mirtes mitsuo moacir moacyr mohamed
    moises monique murilo nadia nadir nagib naiara nair nanci napoleao natalino natanael nayara nazare nei
    neide nelio nelly nelma nelson nestor neusa neuza newton ney nicanor nilce nilda nilo nilson nilton nilza
    nivaldo nivea noe noel noemia nonato norberto nubia odair odete odilon ofelia olavo olga olimpio olinda
    olivio omar ondina onofre orestes orlando oseias osmar osni osorio osvaldo oswaldo otacilio otavio oziel
    pamela patricia paulino pedrina percival pericles pietro plinio poliana priscila quiteria rafaela raiane
    railson raimunda raimundo raissa ramiro ramon raul rayane regiane regina reginaldo regis reinaldo rejane
    renan renato rildo rinaldo rita rivaldo roberval robson rodney rodolfo rogerio romario romeu romildo
    romualdo romulo ronaldo ronan roney ronildo roque rosa rosalia rosalina rosana rosane rosangela roseane
    roseli rosely rosemary rosemeire rosilda rosilene rosimar rosimeire rosineide rubem rubens rui rute ruth
    ruy sabrina salete salim salomao samanta samara samir sandoval sandro saulo sayuri sebastiana sebastiao
    selma serafim severina severino sheila shirley sidnei sidney silas silmara silvana silvano silvestre
    silvia silvio simone sinval sirlei sirlene solange sonia suelen sueli suellen suely suzana tadeu taina
    tais takashi talita tamara tamires tania tarcisio tatiana tatiane telma teodoro tercio teresinha tereza
    terezinha thais thalita thiago tomie tulio ubirajara ubiratan ulisses vagner valdeci valdecir valdemar
    valdemir valdete valdinei valdir valdirene valdomiro valentim valeria valerio valmir valquiria valter
    vanda vanderlei vanderleia vandir vanessa vania vanilda vanusa veronica vicente vilma vilmar vilson
    vinicius virgilio vivian viviane wagner waldemar waldir waldomiro wallace walmir wanda wanderlei wanderley
    wanderson wanessa weliton wellington wendel weslei wesley william willian wilma wilson wilton wladimir
    yago yara yasmin yolanda yoshio yumi yuri zacarias zeca zelia zenaide zilda zilma zuleica zuleide zulmira
"""
_FAMILY = """
    abrantes abreu accioly aguiar aires albano albuquerque alcantara aleixo alencar almada alvarenga alvim
    amancio amarante amorim anchieta andrada anjos antunes anunciacao apolinario aquino aragao aranha arantes
    arcanjo arrais arruda assis assuncao avelar avila ayres azambuja azeredo bacelar baiao balbino bandeira
    baptista baracho barata barbalho barbieri barcellos barcelos barreira barreto barroso bastos becker
    beltrao benevides bernardes bessa bezerra bianchi bicalho bispo bitencourt bittencourt boaventura bomfim
    bonfim borba borges botelho braga braganca branco brandao bras braz bressan britto brum buarque bueno
    bulhoes cabral cabrera caiado caixeta calado calazans caldas caldeira calheiros calixto camargo camargos
    camelo camilo campelo canuto cardozo carmo carneiro carrijo carvalhaes castanheira castelo castilho
    castilhos cavalcante cavalcanti cavalheiro cerqueira chagas cintra coimbra colares colombo conde cordeiro
    correa cortes cortez cotrim coutinho couto crispim cunha cury damasceno dantas delfino delgado diniz dores
    dorneles dornelles dourado drummond duarte duque dutra escobar espindola estrela evangelista facanha
    fagundes falcao faria farias feijo feitosa feitoza felicio ferrao ferrari ferraz fialho fidalgo figueira
    figueiredo figueiro filgueiras fiuza fleury florencio fogaca fontana fontenele fontes fontoura fortes
    fortunato frade fraga fragoso franco frazao freire frias froes furlan furtado gadelha galdino galvao gama
    garcez gaspar gentil godinho godoi godoy goes gois gondim gontijo gonzaga goulart gouvea gouveia grilo
    guedes guerra guerreiro guimaraes gurgel gusmao haddad hashimoto henriques hoffmann holanda honorato horta
    ito jardim junqueira kato klein kobayashi lacerda lage lago lamego landim leal leao leitao leite leme
    lemes lemos lessa lima linhares lins lobato lobo loiola loureiro louzada lucena lustosa luz lyra macedo
    machado maciel madeira madureira mafra magalhaes maia maldonado malheiros malta mangueira marcal
    marinheiro marinho mariz mascarenhas matoso mattos medeiros medina meira meireles meirelles mello mendonca
    meneses menezes mesquita miranda modesto moniz monte montenegro moraes moreno morgado mota motta moura
    mourao muller muniz nabuco nakamura naves nazario negrao negreiros nepomuceno nery netto neves nobre
    nobrega nogueira noronha novaes novais ornelas ortiz pacheco padilha paes paim paiva paixao palhares
    palmeira pantoja paranhos paredes parente parreira passos paz pedreira pedrosa pedroso peixoto pena penha
    penteado peres pessanha pestana picanco pimenta pimentel pinheiro pinho pinto pires piva pontes portela
    portella portilho povoa prado prates prazeres prestes proenca quadros quaresma queiros queiroz quintana
    quintanilha quintela quirino rabello rabelo ramalho rangel raposo rebelo reboucas rego resende rezende
    ribas rios rolim romao romero roriz rosario rossi ruiz sabino saito salazar saldanha sales salgado salles
    sampaio sanches santana santiago saraiva sardinha sarmento sato schmidt schneider seabra seixas sena senna
    serpa serra serrano severo silveira silverio simas simoes siqueira soares sobral sobreira socorro sodre
    soeiro souto suzuki takahashi tanaka tavares teles telles tenorio toledo tomaz torres toscano tosta tostes
    trajano trindade uchoa valadao valadares valenca valente valle valverde varela vargas vasconcellos
    vasconcelos vaz veiga velloso veloso venancio ventura veras vergara verissimo viana vianna vidal viegas
    vilar vilela villela viveiros watanabe weber xavier ximenes yamada yamamoto zanetti
"""
BRAZILIAN = Names(frozenset(_GIVEN.split()), frozenset(_FAMILY.split()))
