"""Schemas and resolutions on which Rowmill is to agree with Avro's Java library."""

import json

from avro_bytes import Branch, array, enum, field, fixed, logical, mapping, record


def holding(kind, **attributes):
    """The text of a schema that has a column n, and an odd field that needs none."""
    attributes.setdefault("default", None)
    return json.dumps(record(n="int", odd=field(kind, **attributes)), ensure_ascii=False)


def nullable(*kinds):
    return holding(["null", *kinds])


TWO_FIELDS = {**record("P"), "fields": [{"name": "x", "type": "int"}] * 2}

# The text of a schema that Java refuses, and what Rowmill's message holds.
REFUSED = {
    "two-ints": (nullable("int", "int"), "two branches of the type “int”"),
    "int-and-date": (nullable("int", logical("int", "date")), "two branches"),
    "two-arrays": (nullable(array("int"), array("long")), "two branches of the type “array”"),
    "two-nulls": (nullable("null"), "two branches of the type “null”"),
    "one-record-twice": (nullable(record("P"), "P"), "two branches of the type “P”"),
    "deep-branches": (nullable(mapping(array(["long", "long"]))), "two branches"),
    "nested-union": (nullable(["int"]), "another union"),
    "no-name": (nullable({"type": "record", "fields": []}), "needs a name"),
    "root-with-no-name": ('{"type":"record","fields":[{"name":"n","type":"int"}]}', "needs a name"),
    "empty-name": (nullable(enum("", "A")), "needs a name"),
    "dash-in-name": (nullable(fixed("a-b", 1)), "“a-b” is not an Avro name"),
    "digit-first": (nullable(record("1st")), "“1st” is not an Avro name"),
    "bad-namespace": (nullable(fixed("F", 1, namespace="a b")), "is not an Avro name"),
    "primitive-name": (nullable(record("int")), "one of Avro’s own types"),
    "bad-field-name": (nullable(record("P", **{"a b": "int"})), "“a b” is not an Avro name"),
    "two-fields": (nullable(TWO_FIELDS), "two fields “x”"),
    "bad-symbol": (nullable(enum("E", "a-b")), "“a-b” is not an Avro name"),
    "two-symbols": (nullable(enum("E", "A", "A")), "symbol “A” twice"),
    "enum-default": (nullable(enum("E", "A", default="B")), "none of its symbols"),
    "defined-twice": (nullable(fixed("F", 1), array(fixed("F", 2))), "defined twice"),
    "type-in-type": (nullable({"type": array("int")}), "must be a name"),
    "real-size": (nullable(fixed("F", 1.0)), "“1.0”"),
    "aliases": (holding("null", aliases="x"), "list of names"),
    "order": (holding("null", order="up"), "ascending"),
    "null-default": (holding("int"), "default of the field “odd”"),
    "text-default": (holding("int", default="1"), "default of the field “odd”"),
    "real-default": (holding(array("long"), default=[1.0]), "default of the field “odd”"),
    "wide-default": (holding("int", default=2**31), "default of the field “odd”"),
    "union-default": (holding(["null", "int"], default="x"), "default of the field “odd”"),
    "quoted-in-union": (holding(["double", "null"], default="1"), "default of the field “odd”"),
    "record-default": (holding(record("P", x="int"), default={}), "default of the field “odd”"),
    "bare-nan": (holding("double", default=float("nan")), "not standard JSON"),
    "zero-in-front": (holding("int", default=7).replace("7", "07"), "not standard JSON"),
    "tab-in-text": (holding("null", doc="a b").replace("a b", "a\tb"), "not standard JSON"),
}

ACCEPTED = {
    "two-namespaces": nullable(record("a.P"), record("b.P")),
    "letters": nullable(record("Größe", höhe="int")),
    "reference": nullable(fixed("F", 1), array({"type": "F"})),
    "recursion": nullable("R"),
    "quoted-double": holding("double", default="0.5"),
    "second-branch-default": holding(["null", "int"], default=1),
    "unknown-logical-type": nullable(logical("int", "x")),
    "order": holding("null", order="Descending"),
}


def event(name, **more):
    return record(name, id="int", **more)


def marked(name, **more):
    """A record that shows by a default which of the reader's it is."""
    return event(name, was=field("string", default=name), **more)


def aliased(*aliases, **attributes):
    return field("int", aliases=list(aliases), **attributes)


# The writer's schema, a value, the reader's schema, and the result in Avro's JSON encoding.
RESOLUTIONS = {
    "field-alias-first": (
        record(price="int"),
        {"price": 42},
        record(net_price=aliased("price"), price=field("int", default=-1)),
        {"net_price": 42, "price": -1},
    ),
    "shifted-fields": (
        record(a="int", b="int"),
        {"a": 1, "b": 2},
        record(b=aliased("a"), c=aliased("b")),
        {"b": 1, "c": 2},
    ),
    "branch-alias-first": (
        ["null", event("old.Event")],
        Branch(1, {"id": 1}),
        ["null", marked("x.Event"), {**marked("y.Legacy"), "aliases": ["old.Event"]}],
        {"y.Legacy": {"id": 1, "was": "y.Legacy"}},
    ),
    "alias-before-full-name": (
        ["null", event("n.Event")],
        Branch(1, {"id": 1}),
        [marked("n.Event"), {**marked("n.Legacy"), "aliases": ["Event"]}, "null"],
        {"n.Legacy": {"id": 1, "was": "n.Legacy"}},
    ),
    "the-namesake-that-fits": (
        event("v1.pay.Event"),
        {"id": 1},
        [marked("v2.ship.Event", port="string"), marked("v2.pay.Event")],
        {"v2.pay.Event": {"id": 1, "was": "v2.pay.Event"}},
    ),
    "two-namesakes-fit": (
        event("v1.Event"),
        {"id": 1},
        [marked("a.Event"), marked("b.Event")],
        {"b.Event": {"id": 1, "was": "b.Event"}},
    ),
    "quoted-default": (
        record(),
        {},
        record(d=field("double", default="0.0"), f=field("float", default="-1.5")),
        {"d": 0.0, "f": -1.5},
    ),
    "alias-in-no-namespace": (
        record(e=enum("E", "A")),
        {"e": "A"},
        record(e=enum("n.F", "A", aliases=[".E"])),
        {"e": "A"},
    ),
    "other-root-name": (event("topLevelRecord"), {"id": 1}, event("com.example.Order"), {"id": 1}),
}
