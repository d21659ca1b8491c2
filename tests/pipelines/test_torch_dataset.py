import json

import pytest
from torch.utils.data import DataLoader

import morph
from morph.pipelines.cli import main
from morph.pipelines.output.reader import AnnotatedFolder
from morph.pipelines.torch_dataset import NO_LABEL, SentenceDataset, collate
from morph.tag_vocabulary import Tag, TagVocabulary
from tests.pipelines.cluster_jobs import LEXICON, corpus

SENTENCES = 40
TAGS = [Tag("NOUN", "Case=Acc,Nom|Number=Sing", "n"), Tag("ODD", "_", "o"), Tag("VERB", "_", "v")]


@pytest.fixture(scope="module")
def vocabulary():
    return TagVocabulary.of(morph.load("fi"))


@pytest.fixture(scope="module", params=[("nested", 100_000), ("compact", 1500)])
def folder(request, tmp_path_factory):
    layout, shard_size = request.param
    root = tmp_path_factory.mktemp(layout)
    (root / "a.conllu").write_bytes(
        corpus(SENTENCES).replace(b"talossa\t_\t_", b"talossa\t_\tNOUN")
    )
    (root / "lexicon.tsv").write_text(LEXICON.replace("Number=Sing", "Novel=Yes"))
    flags = [f"--layout={layout}", f"--shard-size={shard_size}", f"--lexicon={root}/lexicon.tsv"]
    job = ["annotate", f"{root}/a.conllu", "--model=fi", f"--output={root}/out", "--workers=1"]
    assert main([*job, *flags]) == 0
    return f"{root}/out"


def numbers(sentences):
    return [int(sentence["form"][-1]) for sentence in sentences]


def test_numbers_do_not_depend_on_the_order_of_tags():
    vocabulary = TagVocabulary.from_tags(TAGS)
    assert vocabulary == TagVocabulary.from_tags(TAGS[::-1] * 2)
    assert (vocabulary.upos[7], vocabulary.upos[17:]) == ("NOUN", ("ODD",))
    assert [vocabulary.tag_id(*tag) for tag in (*TAGS, Tag("X", "_", "x"))] == [1, 2, 3, 0]
    ids = vocabulary.feature_ids("NOUN", "Case=Acc,Nom|Novel=Yes", "guess")
    names = ["upos=NOUN", "origin=guess", "Case=Acc", "Case=Nom"]
    assert [vocabulary.features[number] for number in ids] == names


def test_a_vocabulary_is_saved_with_its_version(tmp_path):
    path, vocabulary = tmp_path / "tags.json", TagVocabulary.from_tags(TAGS)
    vocabulary.save(path)
    assert TagVocabulary.load(path) == vocabulary
    path.write_text(json.dumps(json.loads(path.read_text()) | {"version": 99}))
    with pytest.raises(morph.MorphError, match="newer morph"):
        TagVocabulary.load(path)
    path.write_text("[]")
    with pytest.raises(morph.MorphError, match="not a tag vocabulary"):
        TagVocabulary.load(path)


def test_tensors_say_what_the_analyses_do(folder, vocabulary):
    rows = iter(AnnotatedFolder(folder).read().to_pylist())
    for sentence in SentenceDataset(folder, vocabulary, ["lemma"], max_candidates=2):
        for word, row in zip(range(len(sentence["form"])), rows, strict=False):
            assert (sentence["form"][word], sentence["lemma"][word]) == (row["form"], row["lemma"])
            scores = {}
            for a in row["analyses"]:
                for number in vocabulary.feature_ids(a["upos"], a["feats"], a["origin"]):
                    scores[number] = scores.get(number, 0) + a["score"]
            assert sentence["features"][word].nonzero()[:, 0].tolist() == sorted(scores)
            found = sentence["feature_scores"][word, list(scores)].tolist()
            assert found == pytest.approx(list(scores.values()), abs=1e-5)
            allowed = {vocabulary.upos[i] for i in sentence["upos_mask"][word].nonzero()[:, 0]}
            assert allowed == {a["upos"] for a in row["analyses"]}
            ids = sentence["candidates"][word][sentence["candidate_mask"][word]]
            tags = [Tag(a["upos"], a["feats"], a["tag"]) for a in row["analyses"][:2]]
            assert [vocabulary.tags[i] for i in ids] == (
                tags if row["form"] != "zyxxy" else [("",) * 3]
            )
            gold = vocabulary.upos.index("NOUN") if row["form"] == "talossa" else NO_LABEL
            assert sentence["gold_upos"][word] == gold
    assert next(rows, None) is None


def test_workers_and_ranks_share_the_sentences(folder, vocabulary):
    seen = []
    for rank in (0, 1):
        dataset = SentenceDataset(folder, vocabulary, seed=1, rank=rank, world_size=2)
        batches = list(DataLoader(dataset, batch_size=4, num_workers=2, collate_fn=collate))
        assert batches
        seen += [int(forms[-1]) for batch in batches for forms in batch["form"]]
    assert sorted(seen) == list(range(SENTENCES))


def test_the_order_follows_seed_and_epoch(folder, vocabulary):
    assert numbers(SentenceDataset(folder, vocabulary)) == list(range(SENTENCES))
    dataset = SentenceDataset(folder, vocabulary, seed=0)
    first = numbers(dataset)
    assert first == numbers(dataset) != sorted(first)
    dataset.epoch = 1
    assert first != numbers(dataset)


def test_a_batch_is_padded(folder, vocabulary):
    batch = collate(list(SentenceDataset(folder, vocabulary))[:3])
    assert batch["lengths"].tolist() == [9, 8, 7]
    assert batch["features"].shape == (3, 9, len(vocabulary.features))
    assert batch["gold_upos"][2, 7:].tolist() == [NO_LABEL] * 2
    assert not batch["candidate_mask"][2, 7:].any()


def test_another_languages_vocabulary_is_refused(folder):
    with pytest.raises(morph.MorphError, match="lacks .* tags.*TagVocabulary.of"):
        SentenceDataset(folder, TagVocabulary.of(morph.load("pl")))


def test_a_vocabulary_that_lacks_a_few_tags_still_works(folder, vocabulary):
    earlier = TagVocabulary.from_tags(tag for tag in vocabulary.tags if "Case=Ine" not in tag.feats)
    assert len(list(SentenceDataset(folder, earlier))) == SENTENCES
