"""Analyses passed between forked workers."""

import multiprocessing

import pyarrow as pa

import morph
from morph.arrays.buffers import spelled_out
from morph.pipelines.annotate import exchange
from morph.pipelines.annotate.word_cache import WordCache


def in_fork(work):
    process = multiprocessing.get_context("fork").Process(target=work)
    process.start()
    process.join()
    assert process.exitcode == 0


def test_others_messages_arrive_once_until_the_memory_is_full(monkeypatch):
    monkeypatch.setattr(exchange, "BYTES", 200)
    shared = exchange.Exchange()
    shared.send("own")
    in_fork(lambda: [shared.send(message) for message in ("a", "x" * 200, "b")])
    assert shared.receive() == ["a", "b"]
    assert shared.receive() == []


def test_a_word_that_another_worker_analysed_is_not_analysed_again(monkeypatch):
    analyzer = morph.load("fi")
    analyze_batch, asked = analyzer.analyze_batch, []

    def first_lemmas(words):
        cache = WordCache(analyzer)
        batch = cache.take(cache.vocabulary.intern(pa.array(words)))
        return spelled_out(batch.lemmas).take(batch.lemma_ids[batch.offsets[:-1]]).to_pylist()

    with exchange.opened():
        in_fork(lambda: first_lemmas(["taloissa", "kissoja"]))
        monkeypatch.setattr(
            analyzer, "analyze_batch", lambda w: asked.extend(w) or analyze_batch(w)
        )
        assert first_lemmas(["järvien", "kissoja"]) == ["järvi", "kissa"]
    assert asked == ["järvien"]
