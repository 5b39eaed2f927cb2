import numpy as np
import pytest
import torch
from numpy.random import default_rng
from scipy.sparse import csr_array

from lns_model import network
from lns_model.batches import Batch, Instance
from lns_model.graph import Milp, build_graph
from lns_model.losses import LOSSES, TEMPERATURE, info_nce, ranking
from lns_model.policy import Policy
from lns_model.samples import Samples, State
from lns_model.training import Learner

CPU = torch.device("cpu")


def random_milp(rng):
    matrix = rng.uniform(-3, 3, (9, 12)) * (rng.random((9, 12)) < 0.4)
    matrix[:, 0] = 0
    domains = np.zeros(12), rng.choice([1, 5, np.inf], 12), rng.random(12) < 0.8
    return Milp(rng.normal(size=12), *domains, csr_array(matrix), np.full(9, -np.inf), np.ones(9))


def test_attention_by_sparse_products_equals_its_definition_edge_by_edge():
    rng = default_rng(0)
    milp, weights = random_milp(rng), Learner("dot", 0, CPU).arrays(False)
    sources = rng.normal(size=(12, network.WIDTH))
    mean, mass = network.attend(np, weights, "to_rows", build_graph(milp).to_rows, sources, 1)
    for i, row in enumerate(milp.matrix.toarray()):
        logits, values = [], []
        for j in np.flatnonzero(row):
            name = f"to_rows.{'plus' if row[j] > 0 else 'minus'}"
            own = np.tanh(sources[j] @ weights[f"{name}.logit"] / network.LOGIT_LIMIT)
            logits.append(network.LOGIT_LIMIT * own + np.log(abs(row[j]) / abs(row).max()))
            values.append((sources[j] @ weights[f"{name}.value"]).reshape(network.HEADS, -1))
        total = np.exp(logits).sum(0) + network.EMPTY_WEIGHT
        expected = ((np.exp(logits) / total)[..., None] * values).sum(0)
        assert mean[i] == pytest.approx(expected.ravel(), abs=1e-5)
        assert mass[i] == pytest.approx(np.log(total), abs=1e-5)


def test_numpy_on_one_state_agrees_with_torch_on_a_batch():
    rng = default_rng(1)
    milp, learner = random_milp(rng), Learner("dot", 0, CPU)
    windows = rng.integers(0, 2, (4, 3, 12)).astype(float)
    samples = Samples(milp, [State.of(window, [[1, 2]], [[3, 11]]) for window in windows])
    batch = Instance(samples, CPU).batch(torch.arange(4))
    expected = torch.nn.functional.logsigmoid(learner.logits(batch)).numpy(force=True)
    policy, graph = Policy(learner.arrays(False), {}), build_graph(milp)
    scores = [policy.log_scores(graph, window) for window in windows]
    assert np.array(scores) == pytest.approx(expected, abs=1e-4)
    assert batch.negatives[2, 0].nonzero().ravel().tolist() == [3, 11]


@pytest.mark.parametrize("loss", ["dot", "cosine"])
def test_info_nce_is_the_papers_formula(loss):
    logits = torch.tensor([[0.5, -1, 0.3, -0.2]])
    positives = torch.tensor([[[1.0, 1, 0, 0], [1, 0, 0, 0], [0, 0, 0, 0]]])
    negatives = torch.tensor([[[0.0, 0, 1, 1], [0, 1, 0, 1], [0, 0, 0, 0]]])
    batch, scores = Batch(None, None, torch.ones(4), positives, negatives), logits[0].sigmoid()

    def weight(action):
        norms = action.norm() * scores.norm() if loss == "cosine" else 1
        return np.exp(float(action @ scores / norms) / TEMPERATURE)

    rivals = sum(map(weight, negatives[0, :2]))
    expected = np.mean([-np.log(weight(a) / (weight(a) + rivals)) for a in positives[0, :2]])
    assert info_nce(logits, batch, loss == "cosine").item() == pytest.approx(expected, rel=1e-4)
    members = np.mean([-np.log(float(s / (s + scores[2:].sum()))) for s in scores[[0, 0, 1]]])
    assert LOSSES[loss](logits, batch).item() == pytest.approx(expected + members, rel=1e-4)
    assert ranking(logits, batch).item() == 0.75
