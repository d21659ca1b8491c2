"""Polish closed classes: what Universal Dependencies distinguishes and SGJP does not."""

from morph.bundling.pl.tags import grammatical_class

VERB_CLASSES = ("fin", "bedzie", "praet", "impt", "inf", "pcon", "pant")

# For a class and qualifier, its lemmas. A lemma under several qualifiers has a reading for each,
# and the empty qualifier keeps its plain reading beside them.
MEMBERS = {
    ("adj", "dem"): "ten taki ów tamten tenże takiż ówże",
    ("adj", "ind"): "jakiś pewien niektóry jakikolwiek którykolwiek któryś niejaki niejeden",
    ("adj", "int"): "jaki który jakiż któryż",
    ("adj", "rel"): "jaki który",
    ("adj", "neg"): "żaden",
    ("adj", "tot"): "każdy wszystek wszelki wszelaki",
    ("adj", "poss-ind"): "czyjś czyjkolwiek",
    ("adj", "poss-int"): "czyj czyjże",
    ("adj", "poss-neg"): "niczyj",
    ("adj", "poss-refl"): "swój",
    ("adj", "poss-1sg"): "mój",
    ("adj", "poss-2sg"): "twój",
    ("adj", "poss-1pl"): "nasz",
    ("adj", "poss-2pl"): "wasz",
    ("subst", "dem"): "to tamto",
    ("subst", "ind"): "coś ktoś cokolwiek ktokolwiek",
    ("subst", "int"): "co kto cóż któż",
    ("subst", "rel"): "co kto",
    ("subst", "neg"): "nic nikt",
    ("subst", "tot"): "wszystko wszyscy",
    ("num", "dem"): "tyle tyleż",
    ("num", "int"): "ile ileż",
    ("num", "ind"): "wiele niewiele kilka kilkanaście kilkadziesiąt kilkaset parę paręnaście"
    " parędziesiąt paręset oba dużo niedużo więcej najwięcej mało niemało mniej najmniej sporo"
    " trochę nieco ileś ilekolwiek",
    ("adv", "dem"): "tak tam tu tutaj wtedy wówczas dlatego stąd stamtąd dotąd odtąd tędy tamtędy",
    ("adv", "ind"): "jakoś kiedyś gdzieś skądś dokądś niekiedy kiedykolwiek gdziekolwiek",
    ("adv", "int"): "jak kiedy gdzie dlaczego czemu skąd odkąd dokąd którędy ile",
    ("adv", "rel"): "jak kiedy gdzie skąd dokąd",
    ("adv", "neg"): "nigdy nigdzie znikąd donikąd",
    ("adv", "tot"): "zawsze wszędzie zewsząd",
    ("adv", ""): "ile jak",
    ("part", "refl"): "się",
    ("part", "aux"): "by niech niechaj niechże niechby",
    ("part", "negation"): "nie",
    ("part", "question"): "czy czyż czyżby azali azaliż",
    ("part", "modal"): "może",
    ("comp", "comparison"): "jak niż jakby niczym jakoby aniżeli niżeli niby",
    ("comp", "role"): "jako",
    ("comp", ""): "jak",
    ("conj", "operator"): "plus minus",
    ("prep", "post"): "temu",
    ("pred", "aux"): "to",
    **{(verb, way): "być bywać zostać zostawać" for verb in VERB_CLASSES for way in ("aux", "")},
    ("interp", "peri"): ".",
    ("interp", "comm"): ",",
    ("interp", "colo"): ":",
    ("interp", "semi"): ";",
    ("interp", "excl"): "!",
    ("interp", "qest"): "?",
    ("interp", "elip"): "… ...",
    ("interp", "slsh"): "/",
    ("interp", "dash"): "- ‐ ‑ ‒ – — ― --",
    ("interp", "quot"): "\" '",
    ("interp", "quot/open"): "„ “ ‚ ‘ « ,,",
    ("interp", "quot/close"): "” ’ » ’’ ''",
    ("interp", "brck/open"): "( [ {",
    ("interp", "brck/close"): ") ] }",
}

# Uninflected readings that the treebanks use, whether SGJP has them or not.
UNINFLECTED = {
    "comp": "niż niczym aniżeli niżeli niby zamiast",
    "conj": "plus minus niemniej",
    "adv": "gdy ile tyle wiele niewiele tym",
    "part": "więc zarówno niemniej natomiast dość zbyt jakoś rzeczywiście naturalnie rzekomo"
    " przypuszczalnie generalnie praktycznie dosłownie okej",
    "interj": "y yhym ychy",
    "ign/foreign": "the of and in is you for it with from your this that what are",
    "frag/foreign": "de von van der del della du le la ibn bin",
    "interp": " ".join(marks for (tag, _), marks in MEMBERS.items() if tag == "interp"),
}

# Abbreviations that SGJP lacks, or has only as nouns.
ABBREVIATIONS = {
    "mgr": "magister",
    "nadkom": "nadkomisarz",
    "podkom": "podkomisarz",
    "m2": "metr_kwadratowy",
    "m²": "metr_kwadratowy",
    "km2": "kilometr_kwadratowy",
    "km²": "kilometr_kwadratowy",
    "m3": "metr_sześcienny",
    "m³": "metr_sześcienny",
}

# Of the many things that SGJP lets a single small letter abbreviate, those in everyday use.
LETTER_ABBREVIATIONS = {
    "b": "były bardzo",
    "d": "dawny",
    "g": "gram godzina",
    "h": "godzina",
    "k": "koło",
    "l": "litr lata",
    "m": "metr",
    "n": "nad",
    "p": "pan pani",
    "r": "rok",
    "s": "strona sekunda",
    "t": "tom tona",
    "v": "versus",
    "w": "wiek",
}

# What is abbreviated and is neither a noun nor an adjective by its ending.
ABBREVIATED = {
    "adv": "na_przykład między_innymi to_jest to_znaczy i_tak_dalej i_tym_podobne tak_zwany bardzo"
    " et_cetera ewentualnie jak_wyżej ibidem nota_bene inaczej włącznie circa porównaj zobacz",
    "adp": "do_spraw według na_temat w_sprawie pod_tytułem pod_wezwaniem versus nad koło",
    "part": "około",
}

PREFIXES = (
    "aero agro anty arcy astro audio auto bio cyber eko eks ekstra elektro energo etno euro foto"
    " geo giga hiper homo hydro info inter kontr krypto kwazi makro maksi mega meta mikro mini mono"
    " moto multi nad nano neo neuro nie około para poli ponad post pra pro proto przeciw pseudo"
    " psycho pół quasi radio samo socjo sub super techno tele termo trans turbo ultra wice wideo"
    " wielo współ wszech"
)

_QUALIFIERS: dict[tuple[str, str], list[str]] = {}
for (_word_class, _qualifier), _lemmas in MEMBERS.items():
    for _lemma in _lemmas.split():
        _QUALIFIERS.setdefault((_word_class, _lemma), []).append(_qualifier)
_LISTED = {lemma for _, lemma in _QUALIFIERS}


def is_nominalised(lemma: str, tag: str) -> bool:
    """Whether this is a noun that is spelled like a determiner."""
    return grammatical_class(tag) in ("subst", "depr") and ("adj", lemma) in _QUALIFIERS


def tagged_like(lemma: str, tag: str) -> str:
    """A key that is equal for lemmas whose tags get the same qualifiers."""
    if lemma in _LISTED or grammatical_class(tag) == "brev":
        return lemma
    return "Name" if lemma[:1].isupper() else ""


def qualified(lemma: str, tag: str) -> list[str]:
    """A lemma's readings for one SGJP tag: który is interrogative or relative, Jan is a name."""
    word_class = grammatical_class(tag)
    if word_class in ("subst", "depr") and lemma[:1].isupper():
        return [f"{tag}/name"]
    if word_class == "brev":
        return [abbreviation_tag(lemma, tag)]
    if word_class == "frag" and lemma[:1].isupper():
        return [f"{tag}/foreign"]
    qualifiers = _QUALIFIERS.get((word_class, lemma), [""])
    return [f"{tag}/{qualifier}" if qualifier else tag for qualifier in qualifiers]


def abbreviation_tag(expansion: str, tag: str) -> str:
    """An abbreviation has the UPOS of what it stands for, and an initial is a name."""
    if expansion[:1].isupper():
        return f"{tag}/name"
    for qualifier, expansions in ABBREVIATED.items():
        if expansion in expansions.split():
            return f"{tag}/{qualifier}"
    if expansion.endswith(("ny", "ski", "cki", "owy", "ły", "ęty", "szy", "odni", "ący")):
        return f"{tag}/adj"
    return tag
