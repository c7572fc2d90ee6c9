import csv

import pytest

import vrdjax
from vrdjax.tasks.qa.data import Question, question_files, read_questions
from vrdjax.tasks.shared.choices import read_choices, write_choices

CSV = 'video,question,answer,qid,type,a0,a1,a2\n12,"why, then",2,5,CW,to eat,,to play\n'
LINES = (
    '["record_id", "vid_filename", "q_body", "q_type", "option0", "option1", "answer"]\n'
    '[7, "a.b.mp4", "Why?", "U", null, "Rain", 1]\n'
)


@pytest.mark.parametrize(
    "text",
    [
        CSV,
        "\ufeffQuestions\r\n\r\n" + CSV.replace(",", ";").replace("; ", ", ").replace("qid", "QID"),
    ],
)
def test_nextqa(tmp_path, text):
    (tmp_path / "val.csv").write_text(text)
    expected = Question("12_5", "12", "why, then", "CW", ("to eat", "", "to play"), 2)
    assert read_questions(tmp_path / "val.csv") == [expected]


@pytest.mark.parametrize("text", [LINES, "\ufeff" + LINES.replace("\n", "\r\n\r\n")])
def test_trafficqa(tmp_path, text):
    for name in ("R2_all.jsonl", "R2_Test.jsonl"):
        (tmp_path / name).write_text(text)
    assert question_files(tmp_path) == {"test": tmp_path / "R2_Test.jsonl"}
    assert read_questions(tmp_path / "R2_all.jsonl") == [
        Question("7", "a.b", "Why?", "U", ("", "Rain"), 1)
    ]


@pytest.mark.parametrize(
    ("name", "text", "message"),
    [
        ("a.csv", CSV.replace(",2,", ",1,"), r"line 2: the answer is '1'"),
        ("a.csv", CSV.replace('"', ""), "line 2 has 9 cells"),
        ("a.csv", CSV.replace("qid", "id"), "expected a header with the columns video, qid"),
        ("a.jsonl", LINES[:-9], "line 2: not valid"),
    ],
)
def test_bad_questions(tmp_path, name, text, message):
    (tmp_path / name).write_text(text)
    with pytest.raises(vrdjax.InputError, match=message):
        read_questions(tmp_path / name)


def test_choices_stay_text_in_a_csv(tmp_path):
    choices = {"=1+1": "@a, b", "#3": "'quoted", "x": "-2"}
    write_choices(tmp_path / "out.csv", [(name, {each: 1.0}) for name, each in choices.items()])
    assert read_choices(tmp_path / "out.csv") == choices
    cells = [
        cell for row in csv.reader((tmp_path / "out.csv").read_text().splitlines()) for cell in row
    ]
    assert not any(cell.startswith(tuple("=+-@")) for cell in cells)


def test_a_missing_answer_is_wrong_and_a_second_is_refused(tmp_path):
    (tmp_path / "val.csv").write_text(CSV + "12,how,0,6,CH,fast,slowly,\n")
    (tmp_path / "out.csv").write_text("record_id, predicted_answer\n  \n12_5, 2.0\n")
    arguments = tmp_path, "validation", tmp_path / "out.csv", "qa"
    assert vrdjax.evaluate(*arguments)["accuracy"] == 50
    assert vrdjax.evaluate(*arguments, only_predicted=True)["accuracy"] == 100
    (tmp_path / "out.csv").write_text("record_id, predicted_answer\n12_5, 2\n12_5, 0\n")
    with pytest.raises(vrdjax.InputError, match="line 3: 12_5 has a second answer"):
        vrdjax.evaluate(*arguments)


def test_hga_has_its_published_score(real_data):
    folder = real_data / "nextqa"
    scores = vrdjax.evaluate(folder, "val", folder / "HGA-bert-ft-h256-val.json", "qa")
    assert scores["accuracy"] == pytest.approx(49.74, abs=0.005)
    groups = {name: round(each["accuracy"], 2) for name, each in scores["by_group"].items()}
    assert groups == {"causal": 46.26, "temporal": 50.74, "descriptive": 59.33}
    assert "TP" not in scores["by_type"]


def test_a_question_may_begin_with_a_hash(tmp_path):
    (tmp_path / "val.csv").write_text(
        "# question,video,qid,a0,a1,answer\n# a note\n# of dogs?,v,1,1,2,0\n"
    )
    assert [each.text for each in read_questions(tmp_path / "val.csv")] == ["# of dogs?"]
