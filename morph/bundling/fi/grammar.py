"""Closed classes, where UD Finnish-TDT and OMorFi divide or lemmatise words differently."""

from collections.abc import Iterator
from itertools import product

from morph.bundling.fi.tags import tag_of


def _words(text: str) -> frozenset[str]:
    return frozenset(text.split())


# The teacher's pronouns that we keep, by type. It calls most of them quantifiers.
PRONOUN_TYPES = {
    "PRS": "minä mä mää mie ma sinä sä sää sie sa hän hää me te he",
    "DEM": "se ne tämä tää nämä tuo toi nuo noi",
    "REL": "joka mikä",
    "INT": "kuka ken mikä kumpi kumpainen mones kukakin mikäkin",
    "REC": "toinen",
    "IND": """ainoa eräs harva jokainen jok'ikinen jokin joku jokunen jompi jompikumpi kaikki kukaan
        kenkään kukin kumpikaan kumpikin mikin mikään molemmat moni monias monituinen muu muuan
        muutama sama usea yksi""",
}
REFLEXIVES = ("itse", "ite", "itte")
ADJECTIVAL_PRONOUNS = ("ainoa",)  # the teacher has only the adjective
# Plural and spoken pronouns have the lemma of the written singular.
PRONOUN_LEMMAS = {
    variant: lemma
    for lemma, variants in {
        "minä": "me mä mää mie ma",
        "sinä": "te sä sää sie sa",
        "hän": "he hää",
        "se": "ne",
        "tämä": "nämä tää",
        "tuo": "nuo toi noi",
        "kuka": "ken",
        "kukaan": "kenkään",
        "itse": "ite itte",
    }.items()
    for variant in variants.split()
}
# Dictionaries and other treebanks take these as lemmas, so they stay as the less likely ones.
HEADWORDS = _words("me te he ne nämä nuo parempi paras")
NEGATIVE_PRONOUNS = {"kuka": "kukaan", "mikä": "mikään"}  # kenestä + kään
SUPPLETIVE = {
    "parempi": ("hyvä", "CMP"),
    "paras": ("hyvä", "SUP"),
    "parhain": ("hyvä", "SUP"),
    # These have no positive, so TDT takes them for one.
    **{word: (word, "POS") for word in _words("aiempi alempi ylempi enempi alin ylin enin")},
}
# Nouns that have a singular, but whose plural is a word of its own with a plural lemma.
PLURAL_NOUNS = _words(
    """vaali markkina kasvo housu silmälasi aurinkolasi talkoo aivo olympialainen hautajainen
    avajainen tikas kärry bile farkku sortsi shortsi opinto ulkomaa hää synttäri
    treffi valjas"""
)
# The teacher lists most forms of pronouns and conjunctions as adverbs too. These really are,
# some only in fixed phrases: muun muassa, ennen kaikkea, sitä paitsi, sen sijaan.
PRONOMINAL_ADVERBS = _words(
    """niin näin noin miksi siksi minne jonne tuolla tuolta samalla samoin toisin toiseksi yhdessä
    yhtä yksin usein itse kaikkein vaan vaikka koska kuten sitten eli mitä jotenkin jonnekin
    muuten minnekään mitenkään ainoastaan monin yhteen kuin ikäänkuin niinkuin muun kaikkea
    sitä sen saman kaiken muiden muuta siinä siitä siihen tässä tästä tuossa tuosta missä mistä
    mihin jossain jostain jossakin jostakin johonkin missään mistään mihinkään jotain"""
)
PREPOSITIONS = _words(
    """ennen ilman kohti kohden keskellä keskelle keskeltä lähellä lähelle läheltä yli alle läpi
    ympäri pitkin vasten paitsi vastoin vailla vaille halki kautta päin sitten kesken ohi poikki
    liki kera per"""
)
# Verbs that often have a generic subject, which TDT marks Person=0: "siellä voi uida".
IMPERSONAL_VERBS = _words(
    """olla ei voida pitää täytyä tarvita saattaa joutua saada tulla kannattaa päästä tuntua
    pystyä sopia kuulua onnistua ehtiä nähdä huomata löytää haluta käydä luulla tapahtua
    ajatella sataa hävettää taitaa"""
)
# Verbs and other words that take an indirect question.
ASKING = _words(
    """tietää kysyä kysellä miettiä pohtia ihmetellä muistaa arvata selvittää selittää kertoa
    katsoa nähdä kuulla ymmärtää päättää sanoa osoittaa näyttää tutkia arvioida ajatella kuvitella
    epäselvä kysymys että"""
)
# Units, which are in the partitive after a number.
UNITS = _words("g kg mg l dl cl ml m km cm mm kpl rkl tl min h vrk kk mk")
# What comes before the negative verb in ettei, miksemme and jollet.
ELIDED = {
    "ett": ("että", "SCONJ"),
    "jott": ("jotta", "SCONJ"),
    "vaikk": ("vaikka", "SCONJ"),
    "kosk": ("koska", "SCONJ"),
    "joll": ("jos", "SCONJ"),
    "joss": ("jos", "SCONJ"),
    "ell": ("jos", "SCONJ"),
    "mutt": ("mutta", "CCONJ"),
    "miks": ("miksi", "ADV"),
    "ehk": ("ehkä", "ADV"),
}
# Uninflected words by tag. "form>lemma" gives a form another lemma.
WORDS = {
    "UPOS=PUNCT": "* | − ` ´",
    "UPOS=SYM": "* | −",
    "UPOS=CCONJ": """ja tai mutta sekä eli vaan vai joko että kuin niin taikka tahi tahikka saati
        saatikka ynnä elikkä ja/tai vaiko>vai sun kuten paitsi""",
    "UPOS=CCONJ|STYLE=NONSTANDARD": "mut>mutta vaa>vaan",
    "UPOS=SCONJ": """että kun kuin jos vaikka koska sillä jotta mikäli kuten kunnes joskin joskaan
        vaikkakin josko jahka kunhan kunpa ennenkuin ikäänkuin niinkuin""",
    "UPOS=SCONJ|STYLE=NONSTANDARD": """et>että ku>kun ku>kuin vaik>vaikka niinku>niinkuin
        kuha>kunhan niiku>niinkuin ennenku>ennenkuin ennekuin>ennenkuin""",
    "UPOS=ADJ": "koko viime eri ensi pikku aimo kelpo oiva tosi toissa",
    "UPOS=ADJ|ABBR=YES": "ns. nk. ent. em. ko. ao. ko>ko. ns>ns. vt. nyk. yl. mahd.",
    "UPOS=NOUN|ABBR=YES|NUM=SG|CASE=NOM": "N:o eaa. jaa. pot. pot>pot. krt tbl inf. lab. lab",
    "UPOS=PROPN|NUM=SG|CASE=NOM": "von van de der den af del",
    "UPOS=ADV|ABBR=YES": """esim. mm. jne. n. ym. yms. tms. ts. ml. pl. vs. eaa. jaa. eKr. jKr.
        esim>esim. jne>jne. ym>ym. yms>yms. tms>tms. mm>mm. esim jne ym yms tms
        vs ok i.v. p.o. s.c. i.m. iv po tarv. tarv>tarv. btw imo""",
    "UPOS=VERB|ABBR=YES|VOICE=ACT|PCP=NUT|NUM=SG|CASE=NOM": "s. k. synt.",
    "UPOS=VERB|ABBR=YES|VOICE=ACT|MOOD=IMPV|PERS=SG2": "ks. kts. vrt. huom.",
    "UPOS=ADV": """yllättävän erityisen hirveän kauhean valtavan älyttömän äärimmäisen todella
        uskomattoman mielettömän tavattoman harvinaisen huomattavan suhteellisen riittävän
        mahdollisimman tarpeeksi poikkeuksellisen voimaan voimassa jäljempänä kotoaan
        kun jos joskin ja vai no""",
    "UPOS=ADV|CLIT=S": """kuinkas>kuinka mitenkäs>miten miksis>miksi milloinkas>milloin
        koskas>koska minnes>minne entäs>entä""",
    "UPOS=INTJ": "niin kuule kuulkaa kato no joo juu siis jeps hahaha lol omg wtf noni nonii",
    "UPOS=VERB|VOICE=ACT|INF=MA|NUM=SG|CASE=INE": "tulossa>tulla menossa>mennä",
    "UPOS=NUM|NUMTYPE=CARD|NUM=SG|CASE=NOM|STYLE=NONSTANDARD": """yks>yksi kaks>kaksi viis>viisi
        kuus>kuusi seittemän>seitsemän kaheksan>kahdeksan yheksän>yhdeksän
        kakskyt>kaksikymmentä kolkyt>kolmekymmentä nelkyt>neljäkymmentä viiskyt>viisikymmentä
        kuuskyt>kuusikymmentä seiskyt>seitsemänkymmentä ykstoista>yksitoista
        kakstoista>kaksitoista viistoista>viisitoista kuustoista>kuusitoista""",
    "UPOS=ADV|CMP=CMP": "paremmin>hyvin useammin>usein",
    "UPOS=ADV|CMP=SUP": "parhaiten>hyvin parhaimmin>hyvin useimmin>usein",
    "UPOS=ADV|STYLE=NONSTANDARD": """sit>sitten sitte>sitten ni>niin nii>niin vaa>vaan kyl>kyllä
        viel>vielä ny>nyt ihaa>ihan paljo>paljon vähä>vähän ees>edes siel>siellä sielt>sieltä
        tääl>täällä täält>täältä tuol>tuolla tuolt>tuolta sillo>silloin sillon>silloin
        millon>milloin jollon>jolloin tällön>tällöin oikeen>oikein enään>enää
        varmaa>varmaan ainaki>ainakin kuitenki>kuitenkin kuiteski>kuitenkin jotenki>jotenkin
        muute>muuten mite>miten ikin>ikinä aikasemmin>aikaisemmin takas>takaisin
        takasin>takaisin uudestaa>uudestaan tänää>tänään justiin>juuri niinku>niinkuin
        just just>juuri nytte>nyt
        sielä>siellä siäl>siellä täälä>täällä viellä>vielä kui>kuinka sillee>silleen
        tällee>tälleen miks>miksi siks>siksi niiku>niinkuin mieluumin>mieluummin""",
    "UPOS=ADP|ADPTYPE=POST|STYLE=NONSTANDARD": "kans>kanssa kaa>kanssa takii>takia",
    "UPOS=INTJ|STYLE=NONSTANDARD": "tota>tuota",
}
# Spoken pronouns that the teacher lacks: their forms in the order of SPOKEN_CASES, - for none.
SPOKEN_CASES = ("NOM", "GEN", "PAR", "INE", "ELA", "ADE", "ABL")
SPOKEN_PRONOUNS = (
    ("minä", "PRS", "PL1", "PL", "myö meiän meit meis meist meil meilt"),
    ("sinä", "PRS", "PL2", "PL", "työ teiän teit - teist teil teilt"),
    ("se", "DEM", "", "SG", "- - sit siin siit sil silt"),
    ("se", "DEM", "", "PL", "- niitte niit niis niist niil niilt"),
    ("tämä", "DEM", "", "SG", "- tän tät täs täst täl tält"),
    ("tämä", "DEM", "", "PL", "nää näitte näit näis näist näil näilt"),
    ("tuo", "DEM", "", "SG", "- ton tot tos tost tol tolt"),
    ("tuo", "DEM", "", "PL", "- noitte noit nois noist noil noilt"),
    ("mikä", "INT", "", "SG", "- - mit mis mist mil milt"),
    ("tuo", "DEM", "", "PL", "- nuitten nuita nuissa nuista nuilla nuilta"),
    ("joku", "IND", "", "SG", "- jonku - - - - -"),
    ("joku", "IND", "", "PL", "jotku - - - - - -"),
    ("jokin", "IND", "", "SG", "- - jotai jossai jostai jollai joltai"),
    ("jokin", "IND", "", "SG", "- - jtn - - - -"),
    ("moni", "IND", "", "SG", "- - montaa - - - -"),
)
# Contracted verbs: their present forms in the order of SPOKEN_PERSONS, the last after ei.
SPOKEN_PERSONS = ("SG1", "SG2", "SG3", "PL2", "")
SPOKEN_VERBS = (
    ("olla", "VERB AUX", "- - o - o"),
    ("mennä", "VERB", "meen meet - meette mee"),
    ("tulla", "VERB", "tuun tuut - tuutte tuu"),
    ("panna", "VERB", "paan paat - paatte paa"),
    ("tietää", "VERB", "tiiän tiiät - tiiätte tiiä"),
    ("katsoa", "VERB", "katon katot kattoo katotte kato"),
    ("kannattaa", "VERB", "- - kantsii - kantsi"),
    ("kannattaa", "VERB", "- - kandee - kande"),
    ("tarvita", "VERB AUX", "tarviin tarviit tarvii tarviitte tarvii"),
    ("tarvita", "VERB AUX", "tarvin tarvit - tarvitte tarvi"),
    ("tarvita", "VERB AUX", "tartten tarttet tarttee - tartte"),
    ("viitsiä", "VERB", "viitin viitit viittii - viitti"),
    ("lähteä", "VERB", "lähen lähet - lähette lähe"),
)


def pronoun_types(lemma: str) -> list[str]:
    return [kind for kind, lemmas in PRONOUN_TYPES.items() if lemma in lemmas.split()]


def closed_class_readings() -> Iterator[tuple[str, str, str]]:
    """The form, lemma and tag of each word in the tables above."""
    for tag, words in WORDS.items():
        for word in words.split():
            form, _, lemma = word.partition(">")
            yield form, lemma or form, tag
    for form, (lemma, upos) in ELIDED.items():
        yield form, lemma, f"UPOS={upos}|SUBCAT=ELIDED"
    for lemma, kind, person, number, forms in SPOKEN_PRONOUNS:
        fields = {"UPOS": "PRON", "PRONTYPE": kind, "PERS": person, "NUM": number}
        for case, form in zip(SPOKEN_CASES, forms.split(), strict=True):
            if form != "-":
                yield form, lemma, tag_of(fields | {"CASE": case, "STYLE": "NONSTANDARD"})
    for lemma, classes, forms in SPOKEN_VERBS:
        for upos, (person, form) in product(
            classes.split(), zip(SPOKEN_PERSONS, forms.split(), strict=True)
        ):
            fields = {"UPOS": upos, "MOOD": "INDV", "TENSE": "PRESENT", "STYLE": "NONSTANDARD"}
            fields |= {"VOICE": "ACT", "PERS": person} if person else {"NEG": "CON"}
            if form != "-":
                yield form, lemma, tag_of(fields)
