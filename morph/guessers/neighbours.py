"""The known stems that begin as an unknown word does, nearest first."""

from morph.arrays.ragged import Table, columns
from morph.arrays.trie import Node, branch, child
from morph.guessers.candidates import key_letter
from morph.lexicon.letters import mix, plain

SHORTEST_KIN = 3
LONGEST_ENDING = 8  # that a word may have beyond what it shares with a stem
LEVELS = 6  # a stem may have fewer letters than this beyond what it shares
STEMS_A_LEVEL = 6

# A neighbour: its lexeme, the letters shared, and hashes of the rest of the word and of the stem.
Neighbour = columns("lexeme shared own_ending other_ending")


def follow(stems: Table, spelling: Table, start: int, length: int, path: Table) -> int:
    """How many letters from `start` begin some stem. The nodes go to `path`."""
    node = depth = 0
    has_branches = stems.shape[1] > len(Node)  # the guesser's own trie of bare stems has none
    while start + depth < length:
        letter = plain(spelling[start + depth])
        node = branch(stems, node, letter) if has_branches else child(stems, node, letter)
        if node == 0:
            break
        depth += 1
        path[depth] = node
    return depth


def list_neighbours(
    stems: Table,
    stem_ends: Table,
    spelling: Table,
    start: int,
    length: int,
    path: Table,
    found: Table,
    count: int,
    most: int,
) -> int:
    """Adds the neighbours of `spelling[start:]` to the `count` rows found, up to `most`."""
    deepest = follow(stems, spelling, start, length, path)
    for depth in range(deepest, max(SHORTEST_KIN - 1, length - start - LONGEST_ENDING - 1), -1):
        own = 0
        for index in range(start + depth, length):
            own = mix(own, key_letter(spelling[index]))
        low, high = path[depth], path[depth] + 1
        # The stems under the deeper node are listed already.
        seen_low = path[depth + 1] if depth < deepest else 0
        seen_high = seen_low + (depth < deepest)
        for level in range(LEVELS):
            lexeme, last = stems[low, Node.first_item], stems[high, Node.first_item]
            for _ in range(STEMS_A_LEVEL):
                if level and lexeme == stems[seen_low, Node.first_item]:
                    lexeme = stems[seen_high, Node.first_item]
                if lexeme >= last:
                    break
                if count == most:
                    return count
                other = stem_ends[lexeme] & ((1 << 8 * level) - 1)
                found[count, Neighbour.lexeme], found[count, Neighbour.shared] = lexeme, depth
                found[count, Neighbour.own_ending], found[count, Neighbour.other_ending] = (
                    own,
                    mix(other, level << 7),
                )
                count, lexeme = count + 1, lexeme + 1
            low, high = stems[low, Node.first_child], stems[high, Node.first_child]
            if low == high:
                break
            if level and depth < deepest:
                seen_low, seen_high = (
                    stems[seen_low, Node.first_child],
                    stems[seen_high, Node.first_child],
                )
    return count
