from functools import partial

import pytest

import pyrank as pr
from pyrank.study import Careless, PlackettLuce, Thurstone
from pyrank.study.keys import get_generator_key, get_loss_key, get_rule_key


class CustomGenerator:
    def sample(self, true_ranks, n_judges, rng):
        return Thurstone(0.3).sample(true_ranks, n_judges, rng)


class RenamedGenerator(CustomGenerator):
    study_key = "CustomGenerator"


def test_generator_key_is_invariant_to_class_name_and_repr(monkeypatch, request):
    for generator_type in (pr.VoteModel, PlackettLuce, Thurstone, Careless):
        request.addfinalizer(partial(setattr, generator_type, "__name__", generator_type.__name__))
        generator_type.__name__ = "Renamed"
        monkeypatch.setattr(generator_type, "__repr__", lambda _: "changed")
    generators = [pr.VoteModel(1), PlackettLuce(2), Careless(Thurstone(0.3), 0.2)]
    assert [get_generator_key(generator) for generator in generators] == [
        "VoteModel(alpha=1.0, beta=0.0, gamma=0.0)",
        "PlackettLuce(gap=2.0)",
        "Careless(Thurstone(gap=0.3), share=0.2)",
    ]


def test_loss_key_is_invariant_to_repr(monkeypatch):
    monkeypatch.setattr(pr.Loss, "__repr__", lambda _: "changed")
    losses = [pr.Loss(0.5, 1), pr.Loss.top(3), pr.Loss.all_or_nothing()]
    expected_keys = ["Loss(eta=0.5, theta=1)", "Loss.top(3)", "Loss.all_or_nothing()"]
    assert [get_loss_key(loss) for loss in losses] == expected_keys


def test_rule_key_holds_registered_name_or_scalar_arguments():
    rules = ["borda", print, partial(print, 2, sep="-", file=object())]
    assert [get_rule_key(rule) for rule in rules] == ["borda", "custom", "custom(0=2, sep=-)"]


def test_study_key_keeps_rows_when_class_is_renamed():
    expected_rows = pr.Study(4, 3, CustomGenerator(), replicates=20).run().rows
    assert pr.Study(4, 3, RenamedGenerator(), replicates=20).run().rows == expected_rows


def test_study_raises_input_error_when_generators_share_key():
    with pytest.raises(pr.InputError, match="study_key") as caught:
        pr.Study(4, 3, [CustomGenerator(), RenamedGenerator()])
    assert caught.value.code == "duplicate_label"
