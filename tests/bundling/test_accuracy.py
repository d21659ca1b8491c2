"""Fails if a bundled model's accuracy collapses. The sentences were written for this test, and
their labels are model-labelled, so the shares are a tripwire and no measure of quality."""

import pytest

import morph

LABELLED = {
    "fi": """
        Naapurin/naapuri/NOUN tytär/tytär/NOUN osti/ostaa/VERB eilen/eilen/ADV torilta/tori/NOUN
        kolme/kolme/NUM punaista/punainen/ADJ omenaa/omena/NOUN ././PUNCT
        Me/minä/PRON emme/ei/AUX ole/olla/AUX koskaan/koskaan/ADV käyneet/käydä/VERB
        Oulussa/Oulu/PROPN ,/,/PUNCT vaikka/vaikka/SCONJ veljeni/veli/NOUN asuu/asua/VERB
        siellä/siellä/ADV ././PUNCT
        Kova/kova/ADJ tuuli/tuuli/NOUN kaatoi/kaataa/VERB yöllä/yö/NOUN vanhan/vanha/ADJ
        kuusen/kuusi/NOUN saunan/sauna/NOUN taakse/taakse/ADP ././PUNCT
        Hän/hän/PRON tuli/tulla/VERB kotiin/koti/NOUN ja/ja/CCONJ pesi/pestä/VERB
        likaiset/likainen/ADJ kätensä/käsi/NOUN lämpimällä/lämmin/ADJ vedellä/vesi/NOUN ././PUNCT
        Voisitko/voida/AUX lähettää/lähettää/VERB minulle/minä/PRON uudet/uusi/ADJ
        ohjeet/ohje/NOUN ennen/ennen/ADP kokousta/kokous/NOUN ?/?/PUNCT
        Lapset/lapsi/NOUN juoksivat/juosta/VERB nopeasti/nopeasti/ADV rantaan/ranta/NOUN
        ,/,/PUNCT koska/koska/SCONJ aurinko/aurinko/NOUN paistoi/paistaa/VERB ././PUNCT
    """,
    "pl": """
        Córka/córka/NOUN sąsiada/sąsiad/NOUN kupiła/kupić/VERB wczoraj/wczoraj/ADV na/na/ADP
        targu/targ/NOUN trzy/trzy/NUM czerwone/czerwony/ADJ jabłka/jabłko/NOUN ././PUNCT
        Mam/mieć/VERB starszego/stary/ADJ brata/brat/NOUN ,/,/PUNCT ale/ale/CCONJ on/on/PRON
        nie/nie/PART mieszka/mieszkać/VERB w/w/ADP Poznaniu/Poznań/PROPN ././PUNCT
        Silny/silny/ADJ wiatr/wiatr/NOUN przewrócił/przewrócić/VERB stare/stary/ADJ
        drzewo/drzewo/NOUN za/za/ADP naszym/nasz/DET domem/dom/NOUN ././PUNCT
        Ludzie/człowiek/NOUN mówią/mówić/VERB ,/,/PUNCT że/że/SCONJ zima/zima/NOUN
        będzie/być/AUX bardzo/bardzo/ADV długa/długi/ADJ ././PUNCT
        Czy/czy/PART możesz/móc/VERB wysłać/wysłać/VERB mi/ja/PRON nowe/nowy/ADJ
        zdjęcia/zdjęcie/NOUN przed/przed/ADP końcem/koniec/NOUN tygodnia/tydzień/NOUN ?/?/PUNCT
        Dzieci/dziecko/NOUN szybko/szybko/ADV pobiegły/pobiec/VERB nad/nad/ADP
        jezioro/jezioro/NOUN ,/,/PUNCT bo/bo/SCONJ świeciło/świecić/VERB słońce/słońce/NOUN ././PUNCT
    """,
}


@pytest.mark.parametrize("model", LABELLED)
def test_plain_prose_is_analysed_nearly_without_fault(model):
    forms, lemmas, tags = zip(*(word.split("/") for word in LABELLED[model].split()), strict=True)
    text = "".join(form if form in ".,?" else f" {form}" for form in forms)
    sentences = morph.load(model).annotate(text)
    words = [word for sentence in sentences for word in sentence]
    assert (len(sentences), [word.form for word in words]) == (6, list(forms))

    def share(is_right):
        return sum(map(is_right, words, lemmas, tags, strict=True)) / len(words)

    assert share(lambda word, lemma, _: lemma in [each.lemma for each in word.analyses]) >= 0.97
    assert share(lambda word, lemma, _: word.analyses[0].lemma == lemma) >= 0.9
    assert share(lambda word, lemma, _: word.lemma == lemma) >= 0.94
    assert share(lambda word, _, upos: word.upos == upos) >= 0.94
