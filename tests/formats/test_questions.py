"""Following an error's advice never gives a wrong reading.

Tables are written from known data under headings in several languages. A simulated user knows the
truth, and selects only answers that agree with it.
"""

import io

import numpy as np
import pytest

import pyrank as pr

WORDS = [
    ("judge", "item", "score", "Total", "count", "prompt", "home", "away", "result"),
    ("Gutachter", "Bewerber", "Punkte", "Gesamt", "Anzahl", "Runde", "Heim", "Gast", "Ergebnis"),
    ("审稿人", "项目", "分数", "总分", "人数", "轮次", "主队", "客队", "结果"),
]


def write_table(header, rows):
    return "\n".join(",".join(map(str, row)) for row in [header, *rows])


def read_with_true_answers(text, truth, passes_schema):
    """Answer each question with options that `truth` contains. Its lists are alternatives."""

    def is_true(name, value):
        expected = truth.get(name)
        if isinstance(value, dict):
            return value.items() <= (expected or {}).items()
        return set(value) <= set(expected or ()) if isinstance(value, list) else value == expected

    schema = pr.io.infer_schema(io.StringIO(text))
    for _ in range(10):
        if not schema.questions:
            return pr.read(io.StringIO(text), schema=pr.io.TableSchema.from_json(schema.to_json()))
        answers = [
            answer.options
            for answer in schema.questions[0].answers
            if all(is_true(*option) for option in answer.options.items())
        ]
        assert answers, f"no true answer to {schema.questions[0]} in\n{text}"
        options = schema.merge_options(max(answers, key=len))
        base = schema if passes_schema else None
        schema = pr.io.infer_schema(io.StringIO(text), schema=base, **options)
    pytest.fail("the questions do not end")


@pytest.mark.parametrize("seed", range(90))
def test_true_answers_give_true_scores(seed):
    rng = np.random.default_rng(seed)
    judge, item, score, total, _, context, *_ = WORDS[seed % 3]
    judges = [f"P{index}" for index in range(rng.integers(3, 6))]
    items = [f"Q{index}" for index in range(rng.integers(4, 9))]
    scores = rng.integers(4, 30, (len(judges), len(items)))
    layout = ("judges", "items", "long", "contexts", "items")[seed // 3 % 5]
    is_reversed = bool(rng.integers(2)) and (layout in ("judges", "items") or score != "score")
    truth = {"judge": judge, "item": item, "score": score, "ballot": context, "ignore": [total]}
    truth |= {"rows": layout, "values": "scores", "higher_is_better": not is_reversed}
    truth["keep"] = judges + items
    if layout in ("long", "contexts"):
        cells = [
            (judges[row], items[column], value) for (row, column), value in np.ndenumerate(scores)
        ]
        text = write_table([judge, item, score], cells)
        if layout == "contexts":
            rows = [(label, *cell) for label in ("x", "y") for cell in cells]
            text = write_table([context, judge, item, score], rows)
    else:
        labels, headings, matrix = (
            (judges, items, scores) if layout == "judges" else (items, judges, scores.T)
        )
        totals = matrix.sum(axis=1) if rng.integers(2) else (matrix.mean(axis=1) + 0.004).round(2)
        rows = [
            (label, *row, value) for label, row, value in zip(labels, matrix, totals, strict=True)
        ]
        text = write_table([judge if layout == "judges" else item, *headings, total], rows)
    profile = read_with_true_answers(text, truth, passes_schema=seed % 2)
    assert profile.items == tuple(items)
    assert profile.scores.tolist() == scores.repeat(1 + (layout == "contexts"), axis=0).tolist()
    assert (profile.lower_is_better == is_reversed).all()


@pytest.mark.parametrize("seed", range(30))
def test_true_answers_give_true_counts(seed):
    rng = np.random.default_rng(seed)
    count = WORDS[seed % 3][4]
    orders = rng.permutation([list("ABC"), list("BCA"), list("CAB"), list("BAC")])
    counts = rng.choice(np.arange(5, 50), 4, replace=False)
    truth = {"count": count, "rows": "judges", "values": "ranks", "keep": list("ABC")}
    if seed % 2:
        header, rows = ["1st choice", "2nd choice", "3rd choice"], orders
    else:
        header, rows = list("ABC"), orders.argsort(axis=1) + 1
    text = write_table([count, *header], np.column_stack([counts, rows]))
    profile = read_with_true_answers(text, truth, passes_schema=seed % 4 > 1)
    expected = pr.Profile.from_orders(orders.tolist(), items=profile.items, counts=counts)
    assert profile.pair_counts.tolist() == expected.pair_counts.tolist()


@pytest.mark.parametrize("seed", range(42))
def test_true_answers_give_true_results(seed):
    rng = np.random.default_rng(seed)
    *_, first, second, result = WORDS[seed % 3]
    codes = [
        ("H", "A", "D"),
        (1, 0, 0.5),
        (1, 2, 0),
        (0, 1, -1),
        ("1-0", "0-1", "½-½"),
        ("S", "N", "U"),
        ("A>B", "B>>A", "A=B"),
    ][seed // 3 % 7]
    sides = [rng.choice(list("PQRS"), 2, replace=False) for _ in range(12)]
    outcomes = rng.integers(3 - seed % 2, size=12)
    rows = [(*pair, codes[outcome]) for pair, outcome in zip(sides, outcomes, strict=True)]
    verdicts = dict(zip(map(str, codes), ("first", "second", "tie"), strict=True))
    truth = {"sides": [first, second], "winner": result, "verdicts": verdicts}
    comparisons = read_with_true_answers(
        write_table([first, second, result], rows), truth, seed % 4 > 1
    )
    winners = [pair[outcome % 2] for pair, outcome in zip(sides, outcomes, strict=True)]
    assert [comparisons.items[winner] for winner in comparisons.winners] == winners
    assert comparisons.drawn.tolist() == (outcomes == 2).tolist()


@pytest.mark.parametrize("columns", [(0, 1, 2, 3, 4), (0, 1, 3, 4, 2), (1, 2, 3, 4, 0)])
def test_first_layout_answer_reads_a_league_when_headings_are_unknown(columns):
    header = ["Jornada", "Local", "Visitante", "Goles local", "Goles visitante"]
    strengths = {"Atlético": 3, "Barça": 2, "Celta": 1, "Depor": 0}
    games = [(home, away) for home in strengths for away in strengths if home != away]
    rows = [
        [index // 2 + 1, home, away, strengths[home], strengths[away]]
        for index, (home, away) in enumerate(games)
    ]
    header, *rows = ([row[column] for column in columns] for row in [header, *rows])
    text = write_table(header, rows)
    layout, *others = pr.io.infer_schema(io.StringIO(text)).questions
    assert all("'Jornada'" in question.text and len(question.columns) == 1 for question in others)
    comparisons = pr.read(io.StringIO(text), ignore=["Jornada"], **layout.answers[0].options)
    assert list(pr.rank(comparisons, draws=200, rng=0).order) == list(strengths)


def test_blank_criterion_error_names_the_cell_and_the_remedy():
    text = "item,judge,Novelty,Impact\nA,x,4,\nB,x,2,3\nA,y,5,4\nB,y,1,2"
    with pytest.raises(pr.InputError, match=r"row 2, column 'Impact'.*fill it in, or clear"):
        pr.read(io.StringIO(text), score=["Novelty", "Impact"])
