import pytest
from support.data_files import case, junit, values, write

from qwright.errors import InputError
from qwright.pytest_plugin.identity import address, split_node_id
from qwright.suites.readers import read_suite


@pytest.mark.parametrize(
    ("written", "seconds"), [("1,250.5", 1250.5), ("0,250", 0.25), ("2e-2", 0.02)]
)
def test_times_in_any_locale(written, seconds):
    assert read_suite([junit(case("test_x", written))]).column("time").tolist() == [seconds]


def test_an_ambiguous_time_is_flagged():
    suite = read_suite([junit(case("test_x", "1,250"))])
    assert "ambiguous" in suite.notes[0]
    with pytest.raises(InputError, match=r"junit.xml, test 'test_x'.*could be 1.25 or 1250"):
        suite.column("time")


@pytest.mark.parametrize(("other", "seconds"), [("0,5", 1.25), ("0.5", 1250)])
def test_other_times_settle_an_ambiguous_one_and_the_user_is_told(other, seconds):
    suite = read_suite([junit(case("test_x", "1,250"), case("test_y", other))])
    assert suite.column("time").tolist() == [seconds, 0.5]
    assert f"ambiguous; read as {seconds} s" in suite.notes[0]


def test_a_failure_and_an_error_of_one_test_are_one_failed_run():
    first = junit(case("test_x", "2", inside="<failure/>"), case("test_x", "1", inside="<error/>"))
    suite = read_suite([first, junit(case("test_x", "3"), name="later.xml")])
    assert values(suite, "failure_rate") == {"tests/test_a.py::test_x": 0.5}
    assert suite.column("time").tolist() == [3]


def test_a_folder_of_runs_gives_median_times_and_failure_rates():
    for run, (time, inside) in enumerate(
        [("1", "<failure/>"), ("90", ""), ("2", ""), ("0", "<skipped/>")]
    ):
        junit(case("test_x", time, inside=inside), name=f"runs/{run}/junit.xml")
    write("runs/log.txt", "not a report")
    suite = read_suite(["runs", "runs/0/junit.xml"])
    assert (suite.column("time")[0], suite.column("failure_rate")[0]) == (2, 1 / 3)
    assert suite.time_unit("time") == "s"


def test_skips_are_not_candidates_expected_failures_are_and_no_test_is_free():
    report = junit(
        case("test_skip", inside='<skipped type="pytest.skip"/>'),
        case("test_xfail", "0.000", inside='<skipped type="pytest.xfail"/>'),
        case("tests.test_b", classname="", inside='<error message="collection failure"/>'),
    )
    suite = read_suite([report])
    assert values(suite, "time") == {"tests/test_a.py::test_xfail": 0.001}
    assert suite.skipped == ("tests/test_a.py::test_skip",)
    assert "pytest could not collect 'tests.test_b'." in suite.notes


@pytest.mark.parametrize(
    ("classname", "name", "extra", "node_id"),
    [
        ("tests.test_a.TestB.TestC", "test_x", "", "tests/test_a.py::TestB::TestC::test_x"),
        ("Tests.Api.test_a.Cases", "test_x", "", "Tests/Api/test_a.py::Cases::test_x"),
        ("tests.Login_test", "test_x", "", "tests/Login_test.py::test_x"),
        ("t", r"test_ip[::1 a|b.c\\d]", "", r"t.py::test_ip[::1 a|b.c\\d]"),
        ("v1.2.test_a.lower", "test_x", 'file="v1.2/test_a.py"', "v1.2/test_a.py::lower::test_x"),
        ("tests.test_a.TestB", "test_x", 'file="tests/base.py"', "tests/test_a.py::TestB::test_x"),
        ("linux.tests.test_a", "test_x", 'file="tests/test_a.py"', "tests/test_a.py::test_x"),
        ("docs.use.rst", "use.rst", "", "docs/use.rst::use.rst"),
        ("tests.test_a", "test_x[a@b]@group", "", "tests/test_a.py::test_x[a@b]"),
    ],
)
def test_node_ids_are_recovered(classname, name, extra, node_id):
    assert read_suite([junit(case(name, classname=classname, extra=extra))]).ids == (node_id,)


def test_a_parameter_may_hold_the_separator():
    assert split_node_id("t.py::test_ip[::1]") == ("t.py", "test_ip[::1]")
    assert address("a/t.py::C::test_ip[::1]") == "a.t.C.test_ip[::1]"


@pytest.mark.parametrize(
    ("cases", "ids"),
    [
        ([("com.shop.CartTest", "adds")], ["com.shop.CartTest.adds"]),
        ([("com.shop.CartTest", "adds(int)[1]")], ["com.shop.CartTest.adds(int)[1]"]),
        (
            [("Cart adds an item", "Cart adds an item"), (" top", " top")],
            ["Cart adds an item", "top"],
        ),
        (
            [("x.io/cart", "TestAdd"), ("x.io/cart", "TestAdd/one"), ("x.io/cart", "TestAddAll")],
            ["x.io/cart.TestAdd/one", "x.io/cart.TestAddAll"],
        ),
    ],
    ids=["surefire", "gradle", "jest", "go"],
)
def test_other_runners_keep_their_names(cases, ids):
    report = junit(*(case(name, classname=group) for group, name in cases), suite="any")
    assert list(read_suite([report]).ids) == ids


def test_a_bare_suite_in_a_namespace_and_another_encoding():
    text = f'<testsuite xmlns="urn:x">{case("größe", "2", "A")}</testsuite>'
    declared = ('<?xml version="1.0" encoding="ISO-8859-1"?>' + text).encode("latin-1")
    for content in (declared, text.encode("utf-16"), text.encode("utf-8-sig")):
        assert values(read_suite([write("report", content)]), "time") == {"A.größe": 2}


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        ('<!DOCTYPE t [<!ENTITY a "aaaa">]><testsuite name="&a;"/>', "entities"),
        ('<!DOCTYPE t [<!ENTITY a SYSTEM "secret.txt">]><testsuite>&a;</testsuite>', "entities"),
        (f"<testsuite>{case('test_x')}<testc", "not well-formed XML .*line 1"),
        ("<testsuites/>", "no tests ran"),
        ("<testsuite><testcase time='1'/></testsuite>", "no tests ran"),
        ("<testsuite><testcase name='x'/></testsuite>", "test 'x': column 'time' is empty"),
        (f"<testsuite>{case('test_x', '-1')}</testsuite>", "negative"),
        ("<coverage line-rate='1'/>", "--cov-context=test"),
        ("<html/>", "its root is <html>"),
    ],
)
def test_bad_xml_names_the_cause(content, cause):
    with pytest.raises(InputError, match=cause):
        read_suite([write("junit.xml", content)]).column("time")
