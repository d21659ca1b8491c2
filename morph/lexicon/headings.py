"""What the header line of a lexicon or a training table says of its columns."""

from collections.abc import Callable, Sequence

from morph.lexicon.universal import UD_FEATURE, UPOS, universal

HEADINGS = {
    "form": "form word wordform token surface surfaceform inflected inflectedform",
    "lemma": "lemma base baseform headword",
    "upos": "upos upostag pos postag",
    "feats": "feats features ufeats",
    "tag": "tag tags xpos xpostag msd analysis",
    "count": "count freq frequency",
}
LABELS = ("upos", "feats", "tag")
_ROLES = {spelling: role for role, spellings in HEADINGS.items() for spelling in spellings.split()}


def named_columns(fields: Sequence[str]) -> dict[str, int] | None:
    """Where each column is, or None if the line is no header. ValueError if it is half of one."""
    roles = [_ROLES.get("".join(filter(str.isalnum, field.lower()))) for field in fields]
    columns = {role: index for index, role in enumerate(roles) if role}
    if len(columns) < 2:
        return None
    for role in columns:
        if roles.count(role) > 1:
            twins = [field for field, each in zip(fields, roles, strict=True) if each == role]
            raise ValueError(f"the header has two columns for the {role}: {' and '.join(twins)}")
    if not columns.keys() >= {"form", "lemma"} or columns.keys().isdisjoint(LABELS):
        raise ValueError("a header must name form, lemma, and tag or upos")
    return columns


def joined_tag(
    upos: str, feats: str, tag: str, meaning: Callable[[str], tuple[str, str]] = universal
) -> str:
    """One tag that says all that the three columns do: `tag` itself, if it means the same."""
    upos, feats, tag = ("" if cell == "_" else cell for cell in (upos, feats, tag))
    own = [tag]
    if not all(map(UD_FEATURE.fullmatch, feats.split("|"))):
        own, feats = [feats, *own], ""
    if upos not in UPOS:
        own, upos = own if upos in tag else [upos, *own], ""
    native = (";" if ";" in "".join(own) else "|").join(filter(None, own))
    if not native:
        return "|".join(filter(None, (upos, feats)))
    meant = meaning(native)
    wanted = upos or meant[0], universal(f"X|{feats}")[1] if feats else meant[1]
    return native if wanted == meant else f"{'|'.join(wanted)} {native}"
