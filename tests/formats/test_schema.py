"""Inferring, editing, saving and following a schema."""

import io
import json
import shlex

import pytest
from support.cli import invoke_cli
from support.reading import assert_reference_ranks, read_text_input

import pyrank as pr

PANEL = "Bewerber;Müller;Weber;Notiz;Gesamt|A;9;11;gut;20|B;8;13;;21|C;7;12;;19"
ANSWERS = {"rows": "items", "values": "scores", "ignore": "Gesamt"}


def infer_schema(text, **options):
    return pr.io.infer_schema(io.StringIO(text.replace("|", "\n")), **options)


def test_schema_has_roles_direction_blanks_and_preview():
    schema = infer_schema(PANEL, **ANSWERS)
    assert list(schema.roles.values()) == ["item", "value", "value", "unused", "unused"]
    assert (schema.layout, schema.questions, schema.row_count) == ("wide", (), 3)
    assert (schema.options["higher_is_better"], schema.options["unranked"]) == (True, "unseen")
    assert schema.preview[2] == ["A", "9", "11", "gut", "20"]


def test_error_lists_all_questions_as_plain_values():
    with pytest.raises(pr.InputError) as raised:
        read_text_input(PANEL)
    questions = json.loads(json.dumps(raised.value.fields["questions"]))
    assert [question["code"] for question in questions] == ["layout", "summary", "values"]
    assert "'Gesamt' (20, 21, 19)" in questions[1]["text"]
    assert "<--ignore Gesamt | --keep Gesamt>" in raised.value.fields["command"]


def test_schema_keeps_questions_open_when_passed_back():
    schema = pr.io.TableSchema.from_json(infer_schema(PANEL).to_json())
    assert infer_schema(PANEL, schema=schema).questions == schema.questions
    assert_reference_ranks(read_text_input(PANEL, schema=schema, **ANSWERS))


def test_read_follows_edited_schema_without_inference():
    schema = infer_schema(PANEL, **ANSWERS).replace_roles({"Gesamt": "value", "Weber": "unused"})
    assert read_text_input(PANEL, schema=schema).judges == ("Müller", "Gesamt")
    schema = infer_schema("model,acc,wer ↓|A,9,1|B,8,3")
    del schema.options["lower_is_better"]
    assert not read_text_input("model,acc,wer ↓|A,9,1|B,8,3", schema=schema).lower_is_better.any()


def test_schema_applies_to_other_file_only_when_columns_match():
    schema = infer_schema("judge,item,a,b|p,A,1,2", score={"a": 3, "b": 1})
    assert read_text_input("b,a,item,judge|8,4,X,q", schema=schema).scores.tolist() == [[5]]
    with pytest.raises(pr.InputError, match="no role for the column 'c'"):
        read_text_input("judge,item,a,b,c|p,A,1,2,3", schema=schema)


@pytest.mark.parametrize(
    "text",
    ["", "[]", '{"version": 2}', '{"version": 1, "layout": "long", "columns": [{"name": "a"}]}'],
)
def test_from_json_raises_input_error_when_text_is_no_schema(text):
    with pytest.raises(pr.InputError, match="not a schema"):
        pr.io.TableSchema.from_json(text)


def test_error_fields_locate_invalid_cells():
    text = "Title|judge,item,score|p,A,8..5|p,B,7||q,A,#REF!|,B,2"
    assert not infer_schema(text).questions
    with pytest.raises(pr.InputError) as raised:
        read_text_input(text)
    assert raised.value.fields["rows"] == [3, 6, 7]
    assert {cell["column"] for cell in raised.value.fields["cells"]} == {"score"}


def test_origin_names_every_unused_column():
    names = [f"note {number}" for number in range(70)]
    origin = read_text_input(f"judge,item,score,{','.join(names)}|p,A,1{',x' * 70}").origin
    assert all(repr(name) in origin for name in names)


def test_result_shows_direction_beside_scores_of_winner():
    profile = read_text_input("judge,item,score|p,A,1|p,B,7|q,A,2|q,B,8", higher_is_better=False)
    finding = pr.rank(profile, draws=50, rng=0).findings()["direction"]
    assert finding.startswith("Lower scores are taken as better: 'A' has 1, 2,")


def test_command_and_saved_schema_reproduce_reading(tmp_path):
    path, schema_path = tmp_path / "my log.csv", tmp_path / "schema.json"
    path.write_text("Round,p,q,r\nFinal,A,B,A=B\nFinal,A,C,+\nFinal,C,B,-\nHeat,C,A,+")
    options = {"sides": ["p", "q"], "winner": "r", "where": {"Round": "Final"}}
    schema = pr.io.infer_schema(path, **options, verdicts={"+": "first", "-": 0.25, "A=B": "tie"})
    _, *arguments = shlex.split(schema.format_command(path))
    fitting = ["--draws", "20", "--seed", "0"]
    first = invoke_cli(*arguments, *fitting, "--save-schema", str(schema_path))
    second = invoke_cli("rank", str(path), *fitting, "--schema", str(schema_path))
    assert (first.exit_code, first.stdout) == (0, second.stdout)
    assert pr.io.TableSchema.load(schema_path) == schema
    assert pr.read(path, schema=schema_path).outcomes.tolist() == [0.5, 1, 0.75]
