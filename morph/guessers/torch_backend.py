"""The guessers' networks in torch: what training fits, and what `backend="torch"` runs."""

import onnx
import torch
from onnx import numpy_helper
from torch import Tensor, nn
from torch.nn import functional

from morph.arrays.ragged import Table
from morph.guessers.evidence import FEATURE_ROWS, LETTER_ROWS, LETTERS
from morph.model_folder.network import HALF, Network

LETTER_WIDTH = 32  # the paper does not say
RECURRENT_DROPOUT = 0.5
NOT_OFFERED = -1e4


class Scorer(nn.Module):
    """The default guesser: the probability that each candidate belongs to the word's set."""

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


class Classifier(nn.Module):
    """Silfverberg & Hulden's BiLSTM."""

    def __init__(self, letters: int, width: int, tags: int) -> None:
        super().__init__()
        self.letters = nn.Embedding(letters + 1, LETTER_WIDTH, padding_idx=0)
        self.lstm = nn.LSTM(LETTER_WIDTH, width // 2, batch_first=True, bidirectional=True)
        self.unknown_word = nn.Parameter(torch.zeros(width))
        self.output = nn.Linear(width, tags)
        # Nearly every target is -1, so start there.
        nn.init.zeros_(self.output.weight)
        nn.init.constant_(self.output.bias, -1)

    def forward(self, letters: Tensor, vectors: Tensor, missing: Tensor) -> Tensor:
        _, (_, cells) = self._read(self.letters(letters))
        word = vectors * (1 - missing) + self.unknown_word * missing
        return self.output(torch.cat([cells[0], cells[1]], dim=1) + word)

    def _read(self, letters: Tensor) -> tuple[Tensor, tuple[Tensor, Tensor]]:
        if not self.training:
            return self.lstm(letters)
        # torch has no dropout on recurrent connections, so their weights' columns are dropped.
        dropped = {
            name: weight * nn.functional.dropout(torch.ones_like(weight[0]), RECURRENT_DROPOUT)
            for name, weight in self.lstm.named_parameters()
            if name.startswith("weight_hh")
        }
        return torch.func.functional_call(self.lstm, dropped, (letters,))


class Selector(nn.Module):
    """Jędrzejowicz & Strychowski's layer: a neuron for each pattern, with a gain of its own."""

    def __init__(self, patterns: int, letters: int) -> None:
        super().__init__()
        self.sums = nn.Linear(patterns + letters, patterns, bias=False)
        self.gains = nn.Parameter(torch.ones(patterns))
        nn.init.zeros_(self.sums.weight)

    def signals(self, inputs: Tensor) -> Tensor:
        offered = inputs[:, : self.sums.out_features]
        return self.gains * self.sums(inputs) + (1 - offered) * NOT_OFFERED

    def forward(self, inputs: Tensor) -> Tensor:
        return self.signals(inputs).softmax(dim=1)


def torch_network(model: bytes, module: torch.nn.Module) -> Network:
    """Runs the module with the weights of its ONNX export."""
    graph = onnx.load_from_string(model).graph
    weights = {
        weight.name.removesuffix(HALF): torch.tensor(numpy_helper.to_array(weight))
        for weight in graph.initializer
    }
    # The exporter stores equal weights once.
    twins = (node for node in graph.node if node.op_type == "Identity" and node.input[0] in weights)
    weights |= {node.output[0]: weights[node.input[0]] for node in twins}
    module.load_state_dict({name: weights[name] for name in module.state_dict()})
    return as_network(module.eval())


def as_network(module: torch.nn.Module) -> Network:
    @torch.inference_mode()
    def run(*arrays: Table) -> Table:
        return module(*map(torch.from_numpy, arrays)).numpy()

    return run
