import itertools
import random

import pytest
from flows import grid, preview, values
from support import step

FIELDS = ["id:Integer", "text", "n:Integer", "x:Number", "big:BigNumber", "day:Date", "ok:Boolean"]
TABLE = grid(
    FIELDS,
    "1,Oslo,10,10,-0.50,2024-01-31,true",
    '2,"a, b",9,9.5,100000000000000000001,2023-12-01,false',
    '3,"",-3,NaN,9.000,2024-02-01,true',
    "4",
)


def ids(folder, *conditions, table=TABLE):
    result = preview(folder, table, step("Filter", "filter-rows", conditions=list(conditions)))
    return [row["id"] for row in result.rows]


@pytest.mark.parametrize(
    ("field", "test", "operand", "expected"),
    [
        ("text", "=", "Oslo", [1]),
        ("text", "=", "", [3]),
        ("text", "<>", "Oslo", [2, 3, 4]),
        ("text", "contains", ", ", [2]),
        ("text", "starts-with", "Os", [1]),
        ("text", "ends-with", "b", [2]),
        ("text", "matches", "O|a.*", [2]),
        ("text", "in", r"Oslo , a\, b", [1, 2]),
        ("text", "like", "%,__", [2]),
        ("text", "is-null", "", [4]),
        ("text", "is-not-null", "", [1, 2, 3]),
        ("n", ">", "9", [1]),
        ("n", "<", "9.5", [2, 3]),
        ("n", "in", "-3, 10", [1, 3]),
        ("n", "starts-with", "1", [1]),
        ("n", "<", {"value-field": "x"}, [2, 3]),
        ("n", ">", {"value-field": "big"}, [1]),
        ("x", "<=", "9.5", [2]),
        ("big", "=", "9", [3]),
        ("big", "<", "-0.4", [1]),
        ("big", ">", "100000000000000000000", [2]),
        ("day", ">=", "2024-01-31", [1, 3]),
        ("day", "<", {"value": "01/02/2024", "format": "dd/MM/yyyy"}, [1, 2]),
        ("ok", "=", "true", [1, 3]),
    ],
)
def test_each_test(tmp_path, field, test, operand, expected):
    operand = operand if isinstance(operand, dict) else {"value": operand}
    assert ids(tmp_path, {"field": field, "test": test, **operand}) == expected


def random_lines(rng, depth):
    lines = []
    for _ in range(rng.randint(2, 3)):
        if depth > 0 and rng.random() < 0.4:
            part = random_lines(rng, depth - 1)
            part[0]["open"] = "(" + part[0]["open"]
            part[-1]["close"] += ")"
        else:
            part = [{"open": "", "field": rng.choice("abcd"), "value": "true", "close": ""}]
        part[0]["open"] = rng.choice(["", "", "not "]) + part[0]["open"]
        part[0]["join"] = rng.choice(["and", "or"])
        lines += part
    return lines


def test_nesting_and_precedence_agree_with_python(tmp_path):
    rng = random.Random(5)
    cases = list(itertools.product([False, True], repeat=4))
    rows = [",".join(map(str, [i, *case])) for i, case in enumerate(cases)]
    table = grid(["id:Integer", *(f"{name}:Boolean" for name in "abcd")], *rows)
    for _ in range(12):
        lines = random_lines(rng, 2)
        text = " ".join("{join} {open}{field}{close}".format(**line) for line in lines)
        text = text.split(" ", 1)[1]
        expected = [
            i for i, case in enumerate(cases) if eval(text, dict(zip("abcd", case, strict=True)))
        ]
        assert ids(tmp_path, *lines, table=table) == expected, text


def test_xor(tmp_path):
    lines = [
        {"field": "ok", "value": "true"},
        {"join": "xor", "field": "n", "test": ">", "value": "0"},
    ]
    assert ids(tmp_path, *lines) == [2, 3]


def test_rows_go_two_ways(tmp_path):
    condition = {"field": "id", "test": ">", "value": "1"}
    split = step("Filter", "filter-rows", conditions=[condition], true_to="Yes", false_to="No")
    steps = [grid(["id:Integer"], "1", "2", "3"), split, step("Yes", "dummy"), step("No", "dummy")]
    hops = [
        {"from": a, "to": b} for a, b in [("Grid", "Filter"), ("Filter", "No"), ("Filter", "Yes")]
    ]
    assert values(preview(tmp_path, *steps, hops=hops, at="Yes")) == [(2,), (3,)]
    assert values(preview(tmp_path, *steps, hops=hops, at="No")) == [(1,)]


@pytest.mark.parametrize(
    ("condition", "message"),
    [
        ({"field": "txet"}, "“text”"),
        ({"field": "day", "value": "31/01/2024"}, "line 1: “31/01/2024” is not a Date"),
        ({"field": "n", "value": "ten"}, "line 1: “ten” is not an Integer"),
        ({"field": "n", "test": ">"}, "line 1: the value is empty"),
        ({"field": "text", "test": "matches", "value": "a)|(b"}, "line 1: "),
        ({"field": "day", "value-field": "ok"}, "Date and Boolean cannot be compared"),
        ({"field": "n", "test": "is-null", "value": "1"}, "takes no value"),
        ({"field": "n", "open": "("}, "a bracket is never closed"),
        ({"field": "n", "close": ")"}, "never opened"),
        ({"field": "n", "open": "!"}, "`open` takes only"),
    ],
)
def test_a_wrong_condition_is_refused(tmp_path, condition, message):
    wrong = step("Filter", "filter-rows", conditions=[condition])
    assert message in preview(tmp_path, TABLE, wrong, status=2).err
