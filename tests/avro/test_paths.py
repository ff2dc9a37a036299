"""The path language, line by line."""

import pytest
from avro_bytes import Branch, array, enum, mapping, raw, record
from messages import assert_holds

ITEM = record("Item", sku="string", parts=array(record("Part", size="int")))
ORDER = record(
    "Order",
    id="int",
    customer=["null", record("Customer", name="string", address=record("Address", city="string"))],
    items=["null", array(ITEM)],
    attrs=mapping("string"),
    grid=array(array("int")),
)
FULL = {
    "id": 1,
    "customer": {"name": "Mill", "address": {"city": "Oslo"}},
    "items": [
        {"sku": "A", "parts": [{"size": 1}, {"size": 2}]},
        {"sku": "B", "parts": []},
        {"sku": "C", "parts": [{"size": 3}]},
    ],
    "attrs": {"z": "last", "a.b]": "odd", "*": "star", "7": "seven", "two words": "blank"},
    "grid": [[1, 2], [3]],
}
EMPTY = {"id": 2, "customer": None, "items": [], "attrs": {}, "grid": []}
NULL = EMPTY | {"id": 3, "items": None}
ORDERS = [FULL, EMPTY, NULL]

# What each path gives for FULL. It gives null for the others.
SINGLE = {
    "customer.address.city": "Oslo",
    "$.customer.name": "Mill",
    "attrs.z": "last",
    "attrs[z]": "last",
    "attrs['z']": "last",
    "attrs['a.b]']": "odd",
    "attrs['*']": "star",
    "attrs[7]": "seven",
    "attrs[two words]": "blank",
    "attrs[Z]": None,
    "attrs[*key*]": None,
    "attrs[]": None,
    "items[2].sku": "C",
    "items[0].parts[1].size": 2,
    "items[3].sku": None,
    "items[99999999999].sku": None,
    "items[].sku": None,
    "grid[1][0]": 3,
    "customer.address": {"city": "Oslo"},
    "items[0].parts": [{"size": 1}, {"size": 2}],
}


@pytest.mark.usefixtures("on_both_code_paths")
def test_single_values_together(lab):
    nulls = (None,) * len(SINGLE)
    assert lab.cells(ORDER, ORDERS, *SINGLE) == [tuple(SINGLE.values()), nulls, nulls]


@pytest.mark.parametrize("path", SINGLE)
def test_single_value_alone(lab, path):
    assert lab.column(ORDER, ORDERS, path) == [SINGLE[path], None, None]


def test_columns_come_in_the_order_asked_and_may_repeat(lab):
    rows = lab.rows(ORDER, [FULL], "town=customer.address.city", "id", "again=id", "id")
    assert list(rows[0].items()) == [("town", "Oslo"), ("id", 1), ("again", 1), ("id_1", 1)]


def test_the_root_itself_and_its_elements(lab):
    machines = mapping(record("M", x="int"))
    assert lab.cells(machines, [{"key": {"x": 1}}], "[key].x", "$[key].x", "key.x", "$") == [
        (1, 1, 1, {"key": {"x": 1}})
    ]
    assert lab.cells(array("int"), [[4, 5]], "[1]", "$[*]") == [(5, 4), (5, 5)]
    assert lab.column("string", ["a"], "$") == ["a"]


def test_expansion_repeats_the_other_columns_and_loses_no_record(lab):
    assert lab.cells(ORDER, ORDERS, "items[*].sku", "id", "items[*].@index", "grid[0][1]") == [
        ("A", 1, 0, 2),
        ("B", 1, 1, 2),
        ("C", 1, 2, 2),
        (None, 2, None, None),
        (None, 3, None, None),
    ]


def test_map_expansion_keeps_the_order_of_the_file(lab):
    rows = lab.cells(ORDER, [FULL, EMPTY], "attrs[*].@index", "attrs[*].@key", "attrs[*]")
    assert rows == [(n, *entry) for n, entry in enumerate(FULL["attrs"].items())] + [(None,) * 3]


NESTED = ["id", "items[*].sku", "items[*].parts[*].@index", "items[*].parts[*].size"]


def test_nested_expansion(lab):
    assert lab.cells(ORDER, ORDERS, *NESTED) == [
        (1, "A", 0, 1),
        (1, "A", 1, 2),
        (1, "B", None, None),
        (1, "C", 0, 3),
        (2, None, None, None),
        (3, None, None, None),
    ]


def test_drop_empty_drops_empty_collections_at_any_level_but_not_null_ones(lab):
    assert lab.cells(ORDER, ORDERS, *NESTED, "--drop-empty") == [
        (1, "A", 0, 1),
        (1, "A", 1, 2),
        (1, "C", 0, 3),
        (3, None, None, None),
    ]


def test_indexes_before_after_and_beside_an_expansion(lab):
    assert lab.column(ORDER, [FULL], "grid[0][*]") == [1, 2]
    assert lab.cells(ORDER, [FULL], "grid[*][1]", "grid[1][0]", "grid[*]", "grid") == [
        (2, 3, [1, 2], [[1, 2], [3]]),
        (None, 3, [3], [[1, 2], [3]]),
    ]


def test_other_spellings_of_a_prefix_see_the_same_element(lab):
    schema = mapping(array("int"))
    rows = lab.cells(schema, [{"k": [1, 2]}], "k[*]", "$[k][*]", "['k'][*].@index")
    assert rows == [(1, 1, 0), (2, 2, 1)]


def test_one_record_that_expands_to_many_batches(lab):
    value = {"name": "x" * 500, "all": list(range(10_000))}
    rows = lab.cells(record(name="string", all=array("int")), [value], "name", "all[*]")
    assert rows == [(value["name"], n) for n in range(10_000)]


def test_collecting_gives_one_list(lab):
    paths = ["items[:].sku", "items[:].parts[0].size", "grid[:][0]"]
    assert lab.cells(ORDER, ORDERS, *paths) == [
        (["A", "B", "C"], [1, None, 3], [1, 3]),
        ([], [], []),
        (None, None, []),
    ]
    assert lab.cells(ORDER, ORDERS, *paths, "--flatten") == [
        ('["A","B","C"]', "[1,null,3]", "[1,3]"),
        ("[]", "[]", "[]"),
        (None, None, "[]"),
    ]
    assert lab.column(ORDER, [FULL], "items[*].parts[:].size") == [[1, 2], [], [3]]


PAIR = record(id="int", left=array("int"), right=array("string"))
PAIRS = [{"id": 1, "left": [1, 2], "right": list("abc")}, {"id": 2, "left": [], "right": ["d"]}]


def test_sibling_expansions_are_refused_and_both_are_named(lab):
    error = lab.error(lab.file(PAIR, PAIRS), "left[*]", "right[*]", status=2)
    assert_holds(error, "left[*]", "right[*]", "siblings")


def test_siblings_crossed(lab):
    rows = lab.cells(PAIR, PAIRS, "left[*]", "right[*]", "--siblings=cross")
    assert rows == [(n, letter) for n in (1, 2) for letter in "abc"] + [(None, "d")]


def test_siblings_zipped(lab):
    rows = lab.cells(PAIR, PAIRS, "id", "left[*]", "right[*]", "--siblings=zip")
    assert rows == [(1, 1, "a"), (1, 2, "b"), (1, None, "c"), (2, None, "d")]


def test_siblings_within_an_expansion(lab):
    rows = lab.cells(
        array(PAIR), [PAIRS], "[*].id", "[*].left[*]", "[*].right[*]", "--siblings=zip"
    )
    assert rows == [(1, 1, "a"), (1, 2, "b"), (1, None, "c"), (2, None, "d")]


def test_variables_give_a_key_an_index_or_a_name(lab):
    paths = ["attrs[${k}]", "items[${i}].sku", "customer.${f}", "${top}"]
    values = ["--var=k=z", "--var=i=2", "--var=f=name", "--var=top=id"]
    assert lab.cells(ORDER, [FULL], *paths, *values) == [("last", "C", "Mill", 1)]


def test_a_variables_value_is_never_path_syntax(lab):
    words = ["attrs[${a}]", "attrs.${a}", "attrs[${b}]", "--var=a=a.b]", "--var=b=*"]
    assert lab.cells(ORDER, [FULL], *words) == [("odd", "odd", "star")]
    error = lab.error(lab.file(ORDER, [FULL]), "${f}", "--var=f=customer.name", status=2)
    assert_holds(error, "customer.name")


def test_an_undefined_variable_is_an_error(lab):
    assert_holds(lab.error(lab.file(ORDER, [FULL]), "attrs[${no_such}]", status=2), "no_such")


CHOICE = record(
    u=[
        "null",
        "int",
        {**record("Address", city="string", zip="int"), "namespace": "post"},
        record("Shop", city="string", zip="string", open="boolean"),
        array("int"),
        enum("Colour", "RED"),
    ]
)
CHOICES = [
    {"u": None},
    {"u": 5},
    {"u": {"city": "Oslo", "zip": 150}},
    {"u": Branch(3, {"city": "Bern", "zip": "CH", "open": True})},
    {"u": [8]},
    {"u": "RED"},
]


def test_a_path_follows_the_live_branch(lab):
    assert lab.cells(CHOICE, CHOICES, "u.city", "u.zip", "u.open", "u[*]") == [
        (None, None, None, None),
        (None, None, None, None),
        ("Oslo", 150, None, None),
        ("Bern", "CH", True, None),
        (None, None, None, 8),
        (None, None, None, None),
    ]


def test_unions_by_type(lab):
    paths = [
        "u.int",
        "u.Address.city",
        "u['post.Address'].zip",
        "u.Shop.zip",
        "u.array[0]",
        "u.Colour",
    ]
    assert lab.cells(CHOICE, CHOICES, *paths, "--unions-by-type") == [
        (None, None, None, None, None, None),
        (5, None, None, None, None, None),
        (None, "Oslo", 150, None, None, None),
        (None, None, None, "CH", None, None),
        (None, None, None, None, 8, None),
        (None, None, None, None, None, "RED"),
    ]


def test_a_branchs_full_name_may_follow_dots(lab):
    assert lab.column(CHOICE, CHOICES[2:4], "u.post.Address.city", "--unions-by-type") == [
        "Oslo",
        None,
    ]


def test_a_branch_is_no_field_without_unions_by_type(lab):
    assert_holds(lab.error(lab.file(CHOICE, CHOICES), "u.Shop.city", status=2), "Shop")


def test_expanding_nullable_records(lab):
    schema = array(["null", record("P", x="int")])
    assert lab.cells(schema, [[{"x": 1}, None]], "[*].x", "[*].@index") == [(1, 0), (None, 1)]


def test_path_into_a_recursive_record(lab):
    chain = record("L", v="long", next=["null", "L"])
    assert lab.cells(chain, [raw("02 02 04 00")], "v", "next.v", "next.next.v") == [(1, 2, None)]


@pytest.mark.parametrize(
    ("path", "facts"),
    [
        ("customer.adress.city", ["adress", "address"]),
        ("Id", ["Id", "id"]),
        ("items[*].skew", ["skew", "sku"]),
        ("items.sku", ["items"]),
        ("items[first].sku", ["first"]),
        ("id.more", ["id"]),
        ("id[0]", ["id"]),
        ("items[0", ["items[0"]),
        ("attrs['z]", ["attrs['z]"]),
        ("customer..name", ["customer..name"]),
        ("items[*].@key", ["@key"]),
        ("customer.@index", ["@index"]),
    ],
)
def test_a_wrong_path_is_a_fault_of_the_command(lab, path, facts):
    result = lab.read(lab.file(ORDER, ORDERS), "id", path, status=2)
    assert_holds(result.err, *facts)
    assert result.out == ""


def test_allow_missing_gives_null_and_keeps_expanding(lab):
    paths = ["id", "nothing", "customer.nothing.more", "items[*].nothing", "--allow-missing"]
    assert lab.cells(ORDER, [FULL], *paths) == [(1, None, None, None)] * 3


@pytest.mark.parametrize(
    ("path", "indexed", "expected"),
    [
        ("grid[0][0]", "", [1]),
        ("grid[1][1]", "0", [1]),
        ("grid[0][0]", "0, 1", [2]),
        ("grid[][]", "1,0", [3]),
        ("grid[0][0]", "*", [1, 2, 3]),
        ("grid[0][0]", "*,0", [1, 3]),
        ("attrs[*key*]", "z", ["last"]),
        ("attrs[*key*]", "a.b]", ["odd"]),
        ("attrs[*key*]", "${K}", ["star"]),
    ],
)
def test_indexed_values_fill_the_brackets(lab, monkeypatch, path, indexed, expected):
    monkeypatch.setenv("K", "*")
    line = {"path": path, "indexed-values": indexed, "name": "v"}
    rows = lab.run(None, source=[lab.file(ORDER, [FULL])], fields=[line]).rows
    assert [row["v"] for row in rows] == expected


def test_more_indexed_values_than_brackets(lab):
    line = {"path": "grid[0][0]", "indexed-values": "0,1,2"}
    result = lab.run(None, source=[lab.file(ORDER, [FULL])], fields=[line], status=2)
    assert_holds(result.err, "Decode", "grid[0][0]")
