"""Tries, with and without their branches."""

import numpy as np
from hypothesis import example, given, settings
from hypothesis import strategies as st

from morph._native.loader import kernel
from morph.arrays.ragged import code_points
from morph.arrays.trie import TrieBuilder, branch, with_branches

LETTERS = "".join(map(chr, range(1, 128))) + "äłжλ😀"


@kernel
def follow(trie, letters):
    node = 0
    for letter in letters:
        node = branch(trie, node, letter)
        if not node:
            break
    return node


@settings(derandomize=True, deadline=None)
@given(st.lists(st.text(st.sampled_from(LETTERS) | st.sampled_from("abz`{ä"), min_size=1)))
@example(list(LETTERS))
@example(list(LETTERS[34:]))
@example(list(LETTERS[33:]))
def test_branches_lead_to_the_keys_and_nowhere_else(keys):
    builder = TrieBuilder(keys).grow_all()
    trie = with_branches(builder.table(np.sort(builder.nodes)))
    assert [follow(trie, code_points(key)) for key in keys] == builder.nodes.tolist()
    beginnings = {key[:size] for key in keys for size in (1, 2)}
    for word in (key[:size] + letter for key in keys[:3] for size in (0, 1) for letter in LETTERS):
        assert bool(follow(trie, code_points(word))) == (word in beginnings)
