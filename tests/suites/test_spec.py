import json
import re
import subprocess
import sys
from pathlib import Path

import jsonschema
import pytest
import yaml
from hypothesis import given
from hypothesis import strategies as st
from support.library_suite import OPEN, library
from support.small_suite import TEXT, best_selection, write_suite
from support.tables import TABLES, meaning, numbers

import qwright
from qwright.errors import InputError, RequirementError
from qwright.files import read_text
from qwright.suites.describe import describe
from qwright.suites.grammar.reader import read_requirement
from qwright.suites.requirement import Constraint, Group, Requirement, Term
from qwright.suites.spec import parse_spec, spec_schema, write_spec
from qwright.suites.suite import Column, Suite

DOCS = Path(__file__).parents[2] / "docs"
PAGE = (DOCS / "requirement-file.md").read_text(encoding="utf-8")
EXAMPLES = [
    *re.findall(r"```yaml\n(.+?)```", PAGE, re.DOTALL),
    *re.findall(r"\| `({.+})` \|", PAGE),
]
GOAL = "terms: [{of: count, sense: max}]\n"
SUITE = library()


def load_spec(path, suite):
    return parse_spec(read_text(path), str(path), suite)


def read(text, suite=SUITE, unit=None):
    return parse_spec(text, "a.yaml", suite, unit)


@pytest.mark.parametrize("text", EXAMPLES)
def test_each_example_fits_the_schema_and_is_written_as_it_is_read(text):
    written = write_spec(requirement := read(text), SUITE)
    assert read(written) == requirement
    for content in (text, written):
        jsonschema.validate(yaml.safe_load(content), spec_schema())
    assert read(requirement.model_dump_json()) == requirement


def test_a_stored_file_of_the_first_format_keeps_its_meaning():
    stored = load_spec(DOCS.parent / "tests" / "stored" / "format-2" / "requirement.yaml", SUITE)
    assert stored.model_dump(exclude_defaults=True) == {
        "form": "shares",
        "terms": [
            {"of": "coverage", "sense": "max", "weight": 2, "under": "lib/loans"},
            {"of": "change", "sense": "max"},
        ],
        "constraints": [
            {"of": "time", "op": "<=", "value": 90, "per": "shard"},
            {"of": "coverage", "op": ">=", "value": 0.5, "relative": True, "times": 2},
        ],
        "each_test": [{"of": "failure_rate", "op": "<", "value": 0.4}],
        "include": [OPEN, {"marker": "browser", "covers": "lib/fines.py:1"}],
        "exclude": [{"path": "tests/test_fines.py", "of": "flaky", "value": 1}],
        "dependencies": [{"test": "tests/web", "needs": "tests/test_due.py::test_week"}],
        "order": {"by": "failure_rate", "per": "time"},
        "shards": 2,
    }


def test_a_model_is_told_the_markers_and_the_change_that_a_rule_can_name():
    assert 'Markers: "browser".\n"change": 2 places' in describe(SUITE)


def test_the_published_schema_is_the_present_one_and_finds_a_slip():
    assert json.loads((DOCS / "requirement.schema.json").read_text()) == spec_schema()
    with pytest.raises(jsonschema.ValidationError):
        jsonschema.validate({"shards": 2, "exclude": [{"paht": "a"}]}, spec_schema())


@pytest.mark.parametrize(
    ("table", "value", "unit", "limit"),
    [
        ("history", "10 min", None, "time <= 600"),
        ("history", "1h30m", "min", "time <= 90"),
        ("history", "1e3", None, "time <= 1000"),
        ("history", "29 %", None, "time <= 29%"),
        ("export", "1.1 Seconds", "h", "Duration (ms) <= 1100"),
    ],
)
def test_times_and_shares_are_read_as_people_write_them(table, value, unit, limit):
    text = f"{GOAL}constraints: [{{of: {limit.split(' <=')[0]}, op: at most, value: {value}}}]"
    assert read(text, TABLES[table], unit) == meaning(f"max count; {limit}")


@given(st.floats(0, 1), st.floats(-1e18, 1e18), st.sampled_from([None, "min"]))
def test_any_number_comes_back_the_same(share, amount, unit):
    limits = [
        Constraint(of="rate", op=">", value=share, relative=True),
        Constraint(of="time", op="<=", value=amount),
    ]
    requirement = Requirement(
        terms=[Term(of="count", sense="max", weight=1 / 3)], constraints=limits
    )
    assert read(write_spec(requirement, TABLES["history"], unit), TABLES["history"]) == requirement


def test_ids_and_labels_stay_text():
    ids = ("007", "no", "1:30", "null", "é #x: [y]")
    suite = Suite(ids, {"level": Column(["1", "2", "high", "on", "on"])})
    assert read(f"{GOAL}include: [007, no, 1:30]", suite).include == list(ids[:3])
    requirement = meaning("max count").model_copy(
        update={"include": [*ids, Group(of="level", value="1")]}
    )
    assert read(write_spec(requirement, suite), suite) == requirement


def test_json_is_read_with_tabs_escapes_and_a_byte_order_mark(tmp_path):
    content = {"$schema": "x", "format": 1, "shards": 2, "include": ["é😀"], "order": None}
    (path := tmp_path / "a.json").write_text(json.dumps(content, indent="\t"), encoding="utf-8-sig")
    assert load_spec(path, Suite(("é😀",))).include == ["é😀"]
    path.write_text('{"format": 1')
    with pytest.raises(InputError, match="is not valid JSON"):
        load_spec(path, SUITE)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (GOAL + "constrains: []", "constrains is no key. Is 'constraints' meant?"),
        ("terms: [{of: time, sens: min}]", "terms[0].sens is no key. Is 'sense' meant?"),
        (
            "terms: [{of: time, sense: minimise}]",
            "terms[0].sense cannot be 'minimise'. Is 'minimize' meant?",
        ),
        (GOAL + "exclude: [{markr: a}]", "a.yaml: exclude[0].markr is no key. Is 'marker' meant?"),
        (GOAL + "exclude: [{of: flaky}]", "exclude[0]: a condition needs both `of` and `value`."),
        (GOAL + "exclude: tests/web", "exclude: Input should be a valid list."),
        (GOAL + "order: failure_rate", "order takes the keys by and per"),
        (GOAL + "constraints: [{of: time, value: 1}]", "constraints[0].op is missing."),
        (
            GOAL + "constraints: [{of: time, op: <=, value: 1:30}]",
            "constraints[0].value: cannot read '1:30'",
        ),
        (GOAL + "constraints: [{of: time, op: <=, value: '1,5 h'}]", "cannot read '1,5 h'"),
        (GOAL + "constraints: [{of: time, op: <=, value: 1e999}]", "finite"),
        (GOAL + "constraints: [{of: count, op: <=, value: 3 s}]", "count is not known to be one"),
        (
            GOAL + "constraints: [{of: time, op: <=, value: 1 s, relative: true}]",
            "cannot be `relative`",
        ),
        (GOAL + "each_test: [{of: time, op: <=, value: 5%}]", "a percentage of what?"),
        (GOAL + "constraints:\n- of: time\n  op: >=\n  value: 1", 'Write ">=" in quotation marks'),
        (GOAL + "shards: 0", "shards: Input should be greater than or equal to 1."),
        (GOAL + GOAL, "terms is given twice"),
        (GOAL + "1: 2\n~: 3", "is no key"),
        ("format: 2\n" + GOAL, "format 2 is unknown"),
        ("format: 1", "terms is missing."),
        ("Maximize the rate", "holds no keys"),
    ],
)
def test_a_fault_is_named_by_its_key(text, message):
    with pytest.raises(InputError, match=re.escape(message)):
        read(text)


def test_a_column_that_the_data_lacks_is_named_with_the_nearest():
    with pytest.raises(RequirementError, match=r"a.yaml: .* no column 'tim'.* Is 'time' meant"):
        read(GOAL + "constraints: [{of: tim, op: at most, value: 3 s}]")


def refusal(text, suite=SUITE):
    with pytest.raises(RequirementError) as raised:
        read_requirement(text, suite)
    return str(raised.value), raised.value.draft


def test_a_draft_holds_what_was_understood_and_runs_only_once_it_is_finished():
    message, draft = refusal(
        "Max coverage within 3 s. Skip test_week, unless it failed. "
        "Be thorough and always run test_open."
    )
    assert 'Understood: "Max coverage", "within 3 s" and "always run test_open".' in message
    words = [entry["words"] for entry in yaml.safe_load(draft)["unplaced"]]
    assert words == ["Skip test_week, unless it failed", "Be thorough"]
    with pytest.raises(RequirementError, match=r"is a draft.*'Be thorough'"):
        read(draft)
    assert read(draft.partition("unplaced:")[0]) == meaning(f"max coverage; time <= 3; +{OPEN}")


@pytest.mark.parametrize(
    ("text", "unplaced", "question"),
    [
        ("Max coverage in 30", "in 30", "30 seconds, 30 minutes, 30 lines, 30% or 30 tests?"),
        ("Max coverage in 9 s on 8 workers", "in 9 s on 8 workers", "`per: shard`"),
        ("Min time, cover all lines twice", "cover all lines twice", "`times: N`"),
        (
            "Max coverage in 9 s. Skip test_wek",
            "Skip test_wek",
            "Is 'tests/test_due.py::test_week' meant?",
        ),
        ("Max coverage in 9 s. Skip test_week?", "Skip test_week", "is put as a question"),
        (
            "Max coverage in 9 s, keep all mutants",
            "keep all mutants",
            "Nothing in the data measures",
        ),
        ("Minimize time.", "Minimize time.", "What must be kept?"),
    ],
)
def test_a_refusal_asks_about_the_very_words(text, unplaced, question):
    message, draft = refusal(text)
    [entry] = yaml.safe_load(draft)["unplaced"]
    assert entry["words"] == unplaced
    assert question in entry["question"]
    assert question in message


def test_a_number_with_no_unit_is_asked_about_in_the_datas_terms():
    message, _ = refusal("Max rate, at most 5", Suite(("a",), {"rate": numbers([0.5])}))
    assert "5% or 5 tests?" in message
    assert "seconds" not in message


def test_a_run_leaves_a_file_that_gives_its_selection_again(tmp_path):
    data = write_suite(tmp_path / "suite.csv")
    qwright.run(text=TEXT, data=data, out=tmp_path / "words", solver="exact")
    spec = tmp_path / "words" / "requirement.yaml"
    again = qwright.run(spec=spec, data=data, out=tmp_path / "file", solver="exact")
    assert again.selected == best_selection()
    with pytest.raises(InputError, match="give it with --spec"):
        qwright.run(spec, data=data)


def test_a_refused_run_leaves_a_draft_that_is_refused_too(tmp_path):
    data, draft = write_suite(tmp_path / "suite.csv"), tmp_path / "words" / "requirement.yaml"
    with pytest.raises(RequirementError, match=re.escape(str(draft))):
        qwright.run(text=f"{TEXT} Mind the gap.", data=data, out=draft.parent, solver="exact")
    with pytest.raises(RequirementError, match="is a draft") as raised:
        qwright.run(spec=draft, data=data, out=tmp_path / "file", solver="exact")
    assert raised.value.exit_status == 3


def test_the_application_of_a_file_orders_and_shards_as_the_run_did(tmp_path):
    data, spec = write_suite(tmp_path / "suite.csv"), tmp_path / "a.yaml"
    spec.write_text(
        "terms: [{of: rate, sense: max}]\norder: {by: rate}\nshards: 2\n"
        "constraints: [{of: time, op: at most, value: 10 s, per: shard}]\n"
    )
    result = qwright.run(spec=spec, data=data, out=tmp_path / "run", max_blocks=20)
    assert result.verdict == "cross_checked"
    assert result.selected == ["login", "pay", "t_1", "mail"]
    assert sorted(result.shards) == [["login", "mail"], ["pay", "t_1"]]
    command = [sys.executable, tmp_path / "run" / "app" / "main.py", "--data", data, "--json"]
    printed = json.loads(subprocess.run(command, capture_output=True, check=True).stdout)
    assert (printed["selected"], printed["shards"]) == (result.selected, result.shards)
    assert json.loads((tmp_path / "run" / "plan.json").read_text())["shards"] == result.shards
