"""The guesser's network: the probability that each candidate belongs to the word's set."""

import torch
from torch import Tensor, nn
from torch.nn import functional

from morph.evidence import FEATURE_ROWS, LETTER_ROWS, LETTERS


class Scorer(nn.Module):
    def __init__(
        self, classes: int, evidence: int, letter: int, bag: int, hidden: int, width: int
    ) -> None:
        super().__init__()
        self.width = width
        self.features = nn.Parameter(torch.zeros(FEATURE_ROWS, bag))
        self.classes = nn.Parameter(torch.zeros(classes, width))
        self.letters = nn.Embedding(LETTER_ROWS, letter)
        self.encode = nn.Linear(bag + LETTERS * letter, hidden)
        self.ask = nn.Linear(hidden, width)
        self.frame = nn.Linear(hidden, width)
        self.weigh = nn.Linear(evidence, width, bias=False)
        self.rivals = nn.Linear(width, width // 2)
        self.compare = nn.Linear(width, width // 2, bias=False)
        self.decide = nn.Linear(width // 2, 1)
        self.dropout = nn.Dropout(0.0)
        nn.init.normal_(self.letters.weight, std=0.3)

    def forward(
        self, features: Tensor, letters: Tensor, classes: Tensor, evidence: Tensor
    ) -> Tensor:
        ones = torch.ones(1, features.shape[1])
        bags = (ones @ functional.embedding(features, self.features)).flatten(1)
        vectors = functional.embedding(classes, self.classes)
        return torch.sigmoid(self.logits(bags, letters, vectors, evidence))

    def logits(self, bags: Tensor, letters: Tensor, classes: Tensor, evidence: Tensor) -> Tensor:
        """From each word's summed features and its candidates' class vectors."""
        word = self.dropout(torch.cat([bags, self.letters(letters).flatten(1)], 1))
        word = self.dropout(torch.relu(self.encode(word)))
        match = classes * self.ask(word).unsqueeze(1)
        each = torch.relu(match + self.weigh(evidence) + self.frame(word).unsqueeze(1))
        # Candidates compete: one whose lemma is known makes the others less likely.
        rivals = self.rivals(each.amax(1)).unsqueeze(1)
        verdict = self.decide(torch.relu(self.compare(each) + rivals))
        return (verdict + match @ torch.ones(self.width, 1, device=match.device)).flatten(1)
