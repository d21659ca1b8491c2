"""What Polish adds to its dictionary's forms: clitics, and endings for numbers and acronyms."""

from collections.abc import Iterable, Iterator

from morph.bundling.pl.tags import expand, grammatical_class
from morph.lexicon.language import Tail
from morph.lexicon.patterns import Pattern, Supplement

PERSON_ENDINGS = (
    ("m", "sg", "pri"),
    ("ś", "sg", "sec"),
    ("śmy", "pl", "pri"),
    ("ście", "pl", "sec"),
)
CONSONANTS = "bcćdfghjklłmnńprsśtwzźż"
CASES = "nom.gen.dat.acc.inst.loc"


def pattern_of(endings: dict[str, str]) -> Pattern:
    """A pattern from endings and their dotted tags, several of either separated by spaces."""
    return tuple(
        Supplement("", suffix, tag)
        for suffixes, tags in endings.items()
        for suffix in suffixes.split(" ")
        for dotted in tags.split()
        for tag in expand(dotted)
    )


def _with_person(tag: str, word_class: str, person: str) -> str:
    """SGJP's own tag for the whole word: praet:sg:f:perf becomes cond:sg:f:pri:perf."""
    plain, slash, qualifiers = tag.partition("/")
    _, number, gender, aspect, *_ = plain.split(":")
    return f"{word_class}:{number}:{gender}:{person}:{aspect}{slash}{qualifiers}"


def _verb_tails(tags: Iterable[str]) -> Iterator[Tail]:
    verbs = [tag for tag in tags if grammatical_class(tag) in ("praet", "winien")]
    # Some verbs have a stem of its own for a person ending: mógł and mógłbym, but mogłem.
    free = [tag for tag in verbs if grammatical_class(tag) == "praet" and ":agl" not in tag]
    yield Tail("by", {tag: _with_person(tag, "cond", "ter") for tag in free}, ("by",))
    for ending, number, person in PERSON_ENDINGS:
        conditional = {t: _with_person(t, "cond", person) for t in free if f":{number}:" in t}
        yield Tail(f"by{ending}", conditional, ("by", ending))
        by_text: dict[str, dict[str, str]] = {}
        for tag in verbs:
            if f":{number}:" in tag and ":nagl" not in tag:
                text = f"e{ending}" if ":sg:m" in tag else ending
                by_text.setdefault(text, {})[tag] = _with_person(
                    tag, grammatical_class(tag), person
                )
        yield from (Tail(text, results, (text,)) for text, results in by_text.items())


def tails_of(all_tags: Iterable[str]) -> list[Tail]:
    tags = sorted(all_tags)

    def marked(mark: str, *starts: str) -> dict[str, str]:
        return {tag: f"{tag}/{mark}" for tag in tags if tag.startswith(starts)}

    tails = list(_verb_tails(tags))
    for ending, number, person in PERSON_ENDINGS:
        mark = f"{1 if person == 'pri' else 2}{number}"
        # Gdybym, byś and żeśmy; but czym and kiedyś are other words.
        hosts = marked(mark, "comp", "part")
        tails.append(Tail(ending, hosts, (ending,), needs="bż", among=CONSONANTS))
        pronouns = marked(mark, f"ppron12:{number}:nom")
        tails.append(Tail(ending, {t: r for t, r in pronouns.items() if person in t}, (ending,)))
    tails.append(Tail("by", marked("by", "pred", "winien"), ("by",)))
    tails.append(Tail("ń", marked("on", "prep:gen", "prep:acc"), ("ń",)))
    tails.append(Tail("że", marked("że", "impt:sg:sec"), ("że",)))
    tails.append(Tail("ż", marked("że", "impt:pl"), ("ż",)))
    return [tail for tail in tails if tail.tags]


ACRONYM_ENDINGS = {
    "": f"subst:sg:{CASES}:m3.f/name subst:sg:{CASES}:n:ncol/name",
    "-u u": "subst:sg:gen.loc:m3/name",
    "-a a": "subst:sg:gen.acc:m2/name",
    "-owi owi -wi": "subst:sg:dat:m3/name",
    "-em -iem em iem": "subst:sg:inst:m3/name",
    "-ie -ze -zie -cie ie ze zie cie": "subst:sg:loc:m3/name",
    "-y -i y i": "subst:pl:nom.acc:m3/name",
    "-ów ów": "subst:pl:gen:m3/name",
    "-om om": "subst:pl:dat:m3/name",
    "-ami ami": "subst:pl:inst:m3/name",
    "-ach ach": "subst:pl:loc:m3/name",
}
# The readings that a name has most often when it does not inflect.
NEW_NAME = pattern_of({"": "subst:sg:nom.gen:m1.m3.f/name subst:sg:nom.gen.loc:n:ncol/name"})
# What is typed and what is meant, with the cost. First the spellings from before 1936.
SPELLINGS = {
    "emi$>ymi$ iemi$>imi$ jemi$>imi$ em$>ym$ iem$>im$ jem$>im$ dz$>c$": 1.0,  # dobremi, módz
    "émi$>ymi$ iémi$>imi$ jémi$>imi$ ém$>ym$ iém$>im$ jém$>im$": 1.0,
    # Francya and historya, Marja and linji
    " ".join(f"y{v}>j{v} y{v}>i{v} j{v}>i{v} yj{v}>i{v}" for v in "aąeęiou"): 2.0,
    "źć$>ść$ ść$>źć$ wszy$>łszy$ dszy$>dłszy$ gie>ge ke>kie x>ks x>gz th>t": 2.0,
    "^zk>^sk ^zt>^st ^zp>^sp ^zc>^śc ^zch>^sch ^sz>^zs ^źw>^zw ^źr>^zr ^ros>^roz ^bes>^bez": 2.0,
    "ss>s ll>l mm>m ff>f tt>t pp>p kk>k rr>r ó>o ę$>ą$": 3.0,
    # Sounds that are spelt in two ways.
    "u>ó ó>u rz>ż ż>rz ch>h om$>ą$ em$>ę$ on>ą en>ę om>ą em>ę oł$>ął$": 4.0,
}
SHAPES = {
    # Digits show no case or gender, so a bare number has the readings that are at all common.
    "number": pattern_of(
        {
            "": "dig num:pl:nom.acc:m1.m2.m3.f.n:rec/digit num:pl:gen:m1.m2.m3.f.n:congr/digit"
            " num:pl:inst.loc:m3.f:congr/digit adj:sg:nom.gen.acc.inst.loc:m3.f:pos/digit"
            " adj:sg:gen.loc:n:pos/digit adj:pl:gen.loc:m3:pos/digit",
            "-go -ego -tego": "adj:sg:gen:m3:pos/digit",
            "-y -ty -szy -gi -ci": "adj:sg:nom.acc:m3:pos/digit",
            "-a -ta -sza -ga -cia": "adj:sg:nom:f:pos/digit",
            "-ej -tej -szej -giej -ciej": "adj:sg:gen.loc:f:pos/digit",
            "-ym -tym -szym -gim -cim": "adj:sg:inst.loc:m3:pos/digit",
            "-e -te": "adj:pl:nom.acc:m3:pos/digit",
            "-ych -tych": "adj:pl:gen.loc:m3:pos/digit",
            "-ciu -miu -tu -stu -u -ch": "num:pl:gen.loc:m1.m3.f.n:congr/digit",
        }
    ),
    "roman": pattern_of({"": f"romandig adj:sg:{CASES}:m1.m3.f.n:pos/roman"}),
    "acronym": pattern_of(ACRONYM_ENDINGS),
    "code": pattern_of(ACRONYM_ENDINGS | {"": f"ign {ACRONYM_ENDINGS['']}"})
    + pattern_of({end: tags.replace("/name", "") for end, tags in ACRONYM_ENDINGS.items() if end}),
    "handle": pattern_of(ACRONYM_ENDINGS | {"": f"subst:sg:{CASES}:m1.f/name"}),
    "punctuation": pattern_of({"": "interp"}),
    "symbol": pattern_of({"": "sym"}),
    "address": pattern_of({"": "ign"}),
    "foreign": pattern_of({"": "ign/foreign"}),
}
