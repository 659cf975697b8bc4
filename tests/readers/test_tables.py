import csv
import io
import subprocess
import sys
from datetime import time, timedelta

import openpyxl
import pytest
from hypothesis import given
from hypothesis import strategies as st
from support.data_files import values, write

from qwright.errors import InputError
from qwright.files import MAX_TEXT_BYTES, read_text
from qwright.suites.describe import describe, preview
from qwright.suites.readers import grids, inventory, read_suite, read_table
from qwright.suites.readers.limits import MAX_STREAMED_BYTES

TIMES = {"a": 1.5, "b": 1250.0, "c": 72.0}


def read(content, name="suite.csv"):
    return read_suite([write(name, content)])


def workbook(**sheets):
    book = openpyxl.Workbook()
    book.remove(book.active)
    for name, rows in sheets.items():
        sheet = book.create_sheet(name)
        for row in rows:
            sheet.append(row)
    book.save(saved := io.BytesIO())
    return saved.getvalue()


@pytest.mark.parametrize(
    "content",
    [
        "id,time\na,1.5\nb,1250\nc,72\n",
        "\ufeffid,time\r\na,1.5\r\nb,1250\r\nc,72",
        "id,time\ra,1.5\rb,1250\rc,72\r",
        "id;time\na;1,5\nb;1.250\nc;72\n",
        "id;time\na;1,5\nb;1\xa0250,0\nc;72\n",
        'id,time\na,1.5\nb,"1,250"\nc,72\n',
        'id,time\na,"1,5"\nb,1250\nc,72\n',
        "id\ttime\na\t1.5\nb\t1.25E+03\nc\t72.0\n",
        "sep=;\nid;time\na;1.5\nb;1250\nc;72\n",
        "Nightly, March\nBy QA, Berlin\n\nid;time\na;1,5\nb;1250\nc;72\n",
        "Report,Nightly\nRows,3\n\nid,time\na,1.5\nb,1250\nc,72\n",
        "Name,Nightly\nOwner,QA\nscript,time\na,1.5\nb,1250\nc,72\n\nMade by CI\n",
        "| id | time |\n|---|---:|\n| a | 1.5 |\n| b | 1250 |\n| c | 72 |\n",
        "# exported\nid,time\na,1.5\n\n,\n# slow\nb,1250\nc,72\n,\n",
        "id,time\na,1.5\nb,1250\nc,72\nTotal,1323.5\n",
        "id,time\na,1.5\nid,time\nb,1250\nc,72\n",
        'time , ID ,\n 1.5, "a",\n1250, b ,\n72,c,\n',
        ",,\n,id,time\n,a,1.5\n,b,1250\n,c,72\n",
        "id,time\na,1500 ms\nb,20m 50s\nc,00:01:12\n",
        "id,time\na,1.5s\nb,PT20M50S\nc,1:12.0\n",
        '[{"id": "a", "time": 1.5}, {"time": "1250", "id": "b"}, {"id": "c", "time": 72}]',
        '{"id": "a", "time": 1.5}\n{"id": "b", "time": 1250}\n{"id": "c", "time": 72}\n',
        '{"run": 7, "tests": [{"id":"a","time":1.5},{"id":"b","time":1250},{"id":"c","time":72}]}',
        '{"a": {"time": 1.5}, "b": {"time": 1250}, "c": {"time": 72}}',
        '{"id": ["a", "b", "c"], "time": [1.5, 1250, 72]}',
        '{"id": {"0": "a", "1": "b", "2": "c"}, "time": {"0": 1.5, "1": 1250, "2": 72}}',
        '[["id", "time"], ["a", 1.5], ["b", 1250], ["c", 72]]',
        pytest.param(workbook(s=[["id", "time"], ["a", 1.5], ["b", "1250"], ["c", 72]]), id="xlsx"),
        pytest.param(
            workbook(
                notes=[["Read me"], ["Times are from CI"]],
                data=[
                    ["Suite"],
                    [],
                    [None, "id", "time"],
                    [None, "a", timedelta(seconds=1.5)],
                    [None, "b", time(0, 20, 50)],
                    [None, "c", time(0, 1, 12)],
                ],
            ),
            id="xlsx with notes, a title and time cells",
        ),
    ],
)
def test_a_table_reads_the_same_however_it_was_saved(content):
    assert values(read(content, "no-extension"), "time") == TIMES


@pytest.mark.parametrize(
    ("header", "cell", "number", "unit"),
    [
        ("Duration (ms)", "250", 250, "ms"),
        ("durationMs", "1.2 s", 1200, "ms"),
        ("time_min", "90 s", 1.5, "min"),
        ("time [h]", "2", 2, "h"),
        ("time", "250 ms", 250, "ms"),
        ("time (µs)", "250", 0.00025, "s"),
        ("time (mm:ss)", "1:12", 72, "s"),
        ("time (hh:mm)", "1:12", 4320, "s"),
        ("time", "250", 250, None),
        ("bug(s) seen", "2", 2, None),
        ("requests per second", "2", 2, None),
        ("length", "5 m", 5, None),
        ("rate", "12.5%", 0.125, None),
        ("price", "$3", 3, None),
        ("flaky", "Yes", 1, None),
    ],
)
def test_units_come_from_the_header_or_the_cells(header, cell, number, unit):
    suite = read(f"id,{header}\na,{cell}\n")
    assert (suite.column(header)[0], suite.time_unit(header)) == (pytest.approx(number), unit)


def test_a_units_row_is_read_and_a_minimum_is_not_minutes():
    assert read("id,time\n,ms\na,5\n").time_unit("time") == "ms"
    assert read("id,time_min,time_max\na,5,6\n").time_unit("time_min") is None


@pytest.mark.parametrize(
    ("cell", "cause"),
    [
        ("", "is empty"),
        ("n/a", "'n/a', which is not a number"),
        ("NaN", "not a number"),
        ("inf", "not a number"),
        ("1e999", "not a number"),
        ("1_000", "not a number"),
        ("#DIV/0!", "not a number"),
        ("about 5", "not a number"),
        ('"1,250"', "could be 1.25 or 1250"),
    ],
)
def test_a_bad_cell_matters_only_in_a_column_that_is_used(cell, cause):
    suite = read(f"id,time,rate\na,{cell},1\n\nb,2,3\nc,4,5\n")
    assert suite.column("rate").tolist() == [1, 3, 5]
    with pytest.raises(InputError, match=rf"suite.csv, row 2: column 'time' .*{cause}"):
        suite.column("time")


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        ("", "nothing in it"),
        ("id,time\n", "no rows"),
        ("t1,5\nt2,7\n", "found no header"),
        ("id,time\na,1\nb,2\na,3\n", "row 4: duplicate id 'a', first seen in row 2"),
        ("id,time,fault\na,1,0\na,3,1\nb,1,1\n", "duplicate id 'a'"),
        ("id,time,note\n,1,x\n,2,y\n", "row 2: the test's id .* is empty"),
        ("id,time\na,1\n,2\n", "row 3: the test's id .* is empty"),
        ("id,time\na,1\nb,2,5\n", "row 3: 3 cells under 2 column names"),
        ('id,time\n"a,1\nb,2\n', "row 2: .*quotation marks"),
        ("id,time,time\na,1,2\n", "two columns are named 'time'"),
        ("id,time\na,1\nb,2\nTotal,9\n", "row 4: 'Total' looks like a summary"),
        ("id;time\na;1.250\nb;3\n", "row 2: .*ambiguous"),
        ("id,time\na,1:12\n", "hours and minutes or minutes and seconds"),
        ("id,time\na,5 ms\nb,7\n", "row 3: .*give it a unit"),
        ("id,time\na,5%\nb,7\n", "row 3: .*other units"),
        ("id,time\na,-5\n", "negative"),
        ("id time\na 1\nb 2\n", "found one column"),
        ("id,cost\na,1\n", "no column 'time'; its columns are: 'cost'"),
        ("id,time\né,1\n".encode("cp1252"), "not UTF-8"),
        ('{"a": [1], "a": [2]}', "duplicate key 'a'"),
        ('[{"id": "a", "time": 1}, {"id": "b"}]', "record 2: column 'time' is empty"),
        ('[{"id": "a",}]', "line 1: not valid JSON"),
        pytest.param("[" * 100_000, "nested too deeply", id="deep"),
        (b"PK\x03\x04broken", "not a workbook"),
    ],
)
def test_what_cannot_be_read_names_the_cause(content, cause):
    with pytest.raises(InputError, match=cause):
        read(content).column("time")


@pytest.mark.parametrize(
    ("content", "ids"),
    [
        (",id,cost\n0,batch,5\n1,batch,6\n", ("0", "1")),
        (",test,cost\n0,a,5\n1,b,6\n", ("a", "b")),
        ("owner,Test Case ID,cost\nx,007,5\ny,7,6\n", ("007", "7")),
        ("id,script,cost\nbatch,a,5\nbatch,b,6\n", ("a", "b")),
        ("suite,tests,cost\na,5,1\nb,7,2\n", ("a", "b")),
        ("id,test,cost\n1,a,1\n2,a,2\n3,b,2\n", ("1", "2", "3")),
        ("classname,name,cost\nA,x,1\nB,x,2\nB,y,2\n", ("A.x", "B.x", "B.y")),
        ("cost,rate\n5,0.1\n6,0.2\n", ("1", "2")),
        ("id,cost\nt-1,1\nt_1,5\n", ("t-1", "t_1")),
        ("id,cost\nmean,1\nsum,5\n", ("mean", "sum")),
        ('id,cost\n"two\nlines",1\ne\u0301,5\n', ("two lines", "é")),
    ],
)
def test_the_id_column_is_found(content, ids):
    assert read(content).ids == ids


def test_tables_join_on_the_id_and_tables_alike_are_stacked():
    first, second = write("1.csv", "id,time\na,1\nb,2\n"), write("2.csv", "time,id\n3,c\n")
    rates = write("rates.csv", "id,rate\nC,0.3\na,0.1\nb,0.2\n")
    suite = read_suite([first, second, rates])
    assert values(suite, "time") == {"a": 1, "b": 2, "c": 3}
    assert values(suite, "rate") == {"a": 0.1, "b": 0.2, "c": 0.3}


def test_a_test_missing_from_a_joined_table_is_named():
    suite = read_suite(
        [write("t.csv", "id,time\na,1\nb,2\n"), write("r.csv", "id,rate\na,1\nz,2\n")]
    )
    assert "r.csv: 1 id not in t.csv, and left out: 'z'." in suite.notes
    with pytest.raises(InputError, match=r"r\.csv: no row, and so no 'rate', for 'b'"):
        suite.column("rate")


@given(
    st.lists(st.floats(0, 1e7).map(lambda x: round(x, 2)), min_size=1, max_size=6),
    st.sampled_from([",", ";", "\t"]),
    st.booleans(),
    st.booleans(),
)
def test_numbers_survive_any_separator_and_locale(
    tmp_path_factory, times, separator, comma, groups
):
    text = io.StringIO()
    writer = csv.writer(text, delimiter=separator)
    writer.writerow(["id", "time"])
    for number, seconds in enumerate(times):
        cell = f"{seconds:,.2f}" if groups else f"{seconds:.2f}"
        writer.writerow([f"t;{number},x", cell.translate({44: ".", 46: ","}) if comma else cell])
    suite = read(text.getvalue(), tmp_path_factory.mktemp("locale") / "suite.csv")
    assert suite.column("time").tolist() == times


@given(st.text(',;\t"\n -:.%1a{}[]<#', max_size=40))
def test_any_text_is_read_or_refused(tmp_path_factory, text):
    for content in (text, f"id,time\n{text}"):
        try:
            suite = read(content, tmp_path_factory.mktemp("noise") / "suite.csv")
        except InputError:
            continue
        assert len(set(suite.ids)) == len(suite.ids) > 0


@pytest.mark.parametrize("size", [MAX_TEXT_BYTES + 1, MAX_STREAMED_BYTES + 1])
def test_a_file_past_the_limit_is_refused_unread(size):
    with write("big.csv", "id,time\n").open("r+b") as file:
        file.truncate(size)
    with pytest.raises(InputError, match=f"more than {size - 1:,} bytes"):
        read_suite(["big.csv"])


def test_too_many_tests_or_cells_are_refused(monkeypatch):
    monkeypatch.setattr(inventory, "MAX_TESTS", 1)
    with pytest.raises(InputError, match="more than 1 tests"):
        read("id,time\na,1\nb,2\n")
    monkeypatch.setattr(grids, "MAX_CELLS", 5)
    with pytest.raises(InputError, match="more than 5 cells"):
        read("id,time\na,1\nb,2\n")


def test_a_stray_cell_far_away_is_refused_before_the_sheet_is_loaded():
    book = openpyxl.Workbook()
    book.active["A1"], book.active["XFD1048576"] = "id", "oops"
    book.save("far.xlsx")
    with pytest.raises(InputError, match="reaches to XFD1048576"):
        read_suite(["far.xlsx"])


def test_read_text():
    assert read_text(write("r.txt", "\ufeffé\r\nb")) == "é\nb"
    with pytest.raises(InputError, match=r"gone\.txt: no such file"):
        read_text("gone.txt")


def test_read_table_gives_numbers_as_numbers():
    rows = read_table(
        write("t.csv", "item;weight;zip;note\ntent;2,5;01234;\nmap;1;99999;old\nx;;1;\n")
    )
    assert rows[:2] == [
        {"item": "tent", "weight": 2.5, "zip": "01234", "note": ""},
        {"item": "map", "weight": 1, "zip": "99999", "note": "old"},
    ]
    assert (type(rows[1]["weight"]), rows[2]["weight"]) == (int, "")
    assert read_table(write("m.csv", ",1,2\n1,0,7\n2,7,0\n"))[0] == {"column 1": 1, "1": 0, "2": 7}
    with pytest.raises(InputError, match="ambiguous"):
        read_table(write("t.csv", 'item,weight\ntent,"1,250"\n'))


def test_a_description_does_not_grow_with_the_rows():
    texts = {}
    for count in (50, 50_000):
        path = write("suite.csv", "id,time (ms)\n" + "".join(f"t{n},{n}\n" for n in range(count)))
        texts[count] = describe(read_suite([path])) + preview(path)
    assert '"time (ms)": whole numbers in ms, 0 to 49999' in texts[50_000]
    assert len(texts[50_000]) < len(texts[50]) + 40 < 700


def test_a_table_loads_no_other_format_s_library():
    code = (
        "import sys; from qwright.suites.readers import read_suite; read_suite(['t.csv']);"
        "print({'python_calamine', 'defusedxml', 'sqlite3', 'coverage'} & set(sys.modules))"
    )
    write("t.csv", "id,time\na,1\n")
    assert subprocess.check_output([sys.executable, "-c", code], text=True) == "set()\n"


def test_read_table_keeps_as_text_what_a_number_would_lose():
    rows = read_table(
        write("t.csv", 'job,starts,after,level\n1,09:30,"1,2",average\n2,10:00,3,low\n')
    )
    assert rows[0] == {"job": 1, "starts": "09:30", "after": "1,2", "level": "average"}
