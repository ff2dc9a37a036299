"""Paths into the JSON text that a string or bytes holds: json()."""

import json
import shlex

import pytest
from avro_bytes import array, field, mapping, record
from random_avro import N_SEEDS, Generator
from support import TOP, read, rowmill, shared

BODY = record(Body="bytes", n="int")
EVENT = {
    "device": {"temp": 21.5, "name": "é\n", "on": True, "none": None},
    "readings": [{"v": 1, "tags": ["a", "b"]}, {"v": 2.5, "tags": []}, {"w": 3}],
}


def bodies(*texts):
    """The number after a body is an ASCII digit, which must not become a part of it."""
    encoded = [each if isinstance(each, bytes) else each.encode() for each in texts]
    return [{"Body": each, "n": 24} for each in encoded]


@pytest.mark.usefixtures("on_both_code_paths")
@pytest.mark.parametrize(
    ("path", "expected"),
    [
        ("v=Body.json().device.temp", ["21.5"]),
        ("v:Number=Body.json().device.temp", [21.5]),
        ("v=Body.json()['device'].name", ["é\n"]),
        ("v:Boolean=Body.json().device.on", [True]),
        ("v=Body.json().device.none", [None]),
        ("v:Integer=Body.json().nothing.here[3]", [None]),
        ("v=Body.json().device.temp.deeper", [None]),
        ("v=Body.json().readings[0]", ['{"v":1,"tags":["a","b"]}']),
        ("v=Body.json().readings[3]", [None]),
        ("v:Number=Body.json().readings[*].v", [1.0, 2.5, None]),
        ("v=Body.json().readings[*].@index", [0, 1, 2]),
        ("v=Body.json().readings[*].tags[*]", ["a", "b", None, None]),
        ("v=Body.json().device[*].@key", ["temp", "name", "on", "none"]),
        ("v=Body.json().device.temp[*]", [None]),
        ("v=Body.json().readings[:].v", [["1", "2.5", None]]),
        ("v:String=Body.json().readings[:].v", ["[1,2.5,null]"]),
        ("v:String=Body.json().readings[?(@.v == 1.0)].tags", ['[["a","b"]]']),
        ("v=Body.json().readings.length()", [3]),
        ("v=Body.json().readings[:].v.sum()", ["3.5"]),
        ("v=Body.json().readings[:].v.avg()", [1.75]),
    ],
)
def test_path(lab, path, expected):
    texts = [json.dumps(EVENT), json.dumps(EVENT, indent=1, ensure_ascii=False)] * 3
    blocks = [bodies(*texts)] * 5
    rows = lab.read(lab.file(BODY, *blocks), path).rows
    assert [row["v"] for row in rows] == expected * 30


def test_numbers_stay_exact(lab):
    text = '{"i": 9007199254740993, "d": 0.10000000000000000001, "at": "2024-01-02T03:04:05Z"}'
    paths = ["i:Integer=Body.json().i", "d:BigNumber=Body.json().d", "at:Timestamp=Body.json().at"]
    assert lab.cells(BODY, bodies(text), *paths) == [
        (2**53 + 1, "0.10000000000000000001", "2024-01-02 03:04:05.000")
    ]


def test_the_whole_text(lab):
    values = bodies("7", '\ufeff"a"\r\n', "[1, 2]", "null", "", " ")
    assert lab.column(BODY, values, "Body.json()") == ["7", "a", "[1,2]", None, None, None]


def test_the_name_leaves_out_the_call_and_the_text_stays_readable(lab):
    rows = lab.rows(record(s="string"), [{"s": '{"a": 1, "\\u0061": 2}'}], "s.json().a", "s")
    assert rows == [{"s.a": "2", "s": '{"a": 1, "\\u0061": 2}'}]


def test_json_under_unions_and_expansions(lab):
    schema = record(m=mapping(array(["null", "string", "bytes", "int"])))
    values = [{"m": {"k": ['{"r": [1, 2]}', None, b'{"r": [3]}', 5]}}]
    paths = ["m[k][*].@index", "v:Integer=m[k][*].json().r[*]"]
    assert lab.cells(schema, values, *paths) == [(0, 1), (0, 2), (1, None), (2, 3), (3, None)]


def test_json_in_a_default(lab):
    reader = record(n="int", s=field("string", default='{"a": [1, 2]}'))
    file = lab.file(record(n="int"), [{"n": 0}])
    assert lab.read(file, lab.schema(reader), "s.json().a[1]").rows == [{"s.a[1]": "2"}]


def test_a_lookup_names_a_member(lab):
    incoming = [{"data": json.dumps('{"a": 1, "b": 2}'), "key": key} for key in ("b", None)]
    settings = {"format": "json-datum", "source_field": "data", "schema_text": '"string"'}
    lookups = [{"name": "key", "variable": "k"}]
    rows = lab.run(incoming, fields=["v=$.json()[${k}]"], lookups=lookups, **settings).rows
    assert rows == [{"v": "2"}, {"v": None}]


@pytest.mark.parametrize(
    "rest", ["", ".a", ".a[*].b[*]", ".a[:].b", ".a.length()", ".a.sum()", ".a[?(@.b)]"]
)
@pytest.mark.parametrize("text", ["no", '{"a": [1]', '{"a": 1} 2', b"\xff\xfe{\0"])
def test_text_that_is_not_json_does_not_convert(lab, rest, text):
    file, path = lab.file(BODY, bodies("null", text)), f"v=Body.json(){rest}"
    error = lab.error(file, path)
    assert "not JSON" in error and "record 2" in error
    assert lab.read(file, path, "--field-error=null").rows == [{"v": None}] * 2


@pytest.mark.parametrize(
    ("text", "path", "words"),
    [
        (b'{"a": "\xe9"}', "Body.json().a", "UTF-8"),
        ('{"a": ["\\ud800"]}', "Body.json().a", "UTF-8"),
        ('{"a": 1.5}', "v:Integer=Body.json().a", "1.5"),
        ('{"a": [1, true]}', "Body.json().a.sum()", "not a number"),
    ],
)
def test_a_value_that_does_not_convert(lab, text, path, words):
    assert words in lab.error(lab.file(BODY, bodies(text)), path)


@pytest.mark.parametrize(
    ("path", "words"),
    [("n.json().a", "of type int"), ("$.json()", "record"), ("Body.json().a.json()", "only once")],
)
def test_a_wrong_path(lab, path, words):
    assert words in lab.error(lab.file(BODY, []), path, status=2)


def test_the_shared_case():
    rows = read(shared("cases/json-bodies.avro"), "--field=t:Number=Body.json().temp")
    assert rows == [{"t": 1.5}, {"t": 2.0}]


def random_json(rng, depth):
    kind = rng.randrange(6 if depth else 4)
    if kind == 4:
        return [random_json(rng, depth - 1) for _ in range(rng.randrange(4))]
    if kind == 5:
        return {key: random_json(rng, depth - 1) for key in rng.sample("abé", rng.randrange(4))}
    return [None, True, rng.randrange(-(10**20), 10**20), rng.value("string")][kind]


def find(value, steps):
    """The cells of a path, by Python's reading of the text."""
    if not steps:
        as_text = json.dumps(value, separators=(",", ":"), ensure_ascii=False)
        return [value if value is None or isinstance(value, str) else as_text]
    members = dict(enumerate(value)) if isinstance(value, list) else value
    members = members if isinstance(members, dict) else {}
    chosen = list(members.values()) if steps[0] == "*" else [members.get(steps[0])]
    return [cell for each in chosen for cell in find(each, steps[1:])] or [None]


@pytest.mark.parametrize("seed", range(N_SEEDS))
def test_random_paths_agree_with_python(lab, seed):
    rng = Generator(seed)
    values = [random_json(rng, 4) for _ in range(300)]
    steps = rng.choices(["*", "*", "a", "é", 0, 1], k=rng.randint(1, 3))
    path = "v=Body.json()" + "".join(f"[{step}]" for step in steps)
    texts = [json.dumps(each, ensure_ascii=rng.random() < 0.5) for each in values]
    assert lab.column(BODY, bodies(*texts), path) == [c for v in values for c in find(v, steps)]


def test_the_recipe_for_event_hubs_prints_what_it_shows():
    page = (TOP / "docs" / "recipes.md").read_text().split("## Event Hubs Capture")[1]
    _, command, _, shown = page.split("```")[:4]
    words = shlex.split(command.replace("\\\n", ""))[2:]
    assert rowmill(*words, cwd=TOP).out == shown.removeprefix("text\n")
