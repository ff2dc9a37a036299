"""The registry's client: references, failures, retries, credentials and TLS."""

import base64
import socket
import struct
import subprocess

import pytest
from avro_bytes import enum, record
from messages import assert_holds
from registry_server import Registry, confluent, failure
from support import rowmill, step, transformation

TEXT = record(s="string")
PASSWORD = "p:ss/w@rd-9731"
BASIC = "Basic " + base64.b64encode(f"me:{PASSWORD}".encode()).decode()


def read(lab, url, *flags, data=b"\0\0\0\0\1\2a", **options):
    flags = ["--framing=confluent", f"--registry={url}", "--registry-retry-wait=1", *flags]
    flags.append("--flatten")
    return lab.read(lab.write("m.bin", data), *flags, **options)


@pytest.fixture(autouse=True)
def ask_for_ids_alone(registry):
    registry.hides_subjects = True


@pytest.fixture
def closed_url():
    """A port that is ours, and on which nothing listens."""
    with socket.socket() as holder:
        holder.bind(("127.0.0.1", 0))
        yield f"http://127.0.0.1:{holder.getsockname()[1]}"


def test_references_are_fetched_once_each_also_when_deleted(lab, registry):
    odd = "a/b c?d#é%"
    registry.register(odd, enum("Unit", "G", "KG"))
    registry.register("left", record("Left", unit="Unit"), [("Unit", odd, 1)])
    registry.register("right", record("Right", wrong="int"))
    registry.register("right", record("Right", unit="Unit"), [("Unit", odd, 1)])
    registry.deleted.add("left")
    references = [("Left", "left", 1), ("Right", "right", -1)]
    number = registry.register("t", record(l="Left", r="Right"), references)
    rows = read(lab, registry.url + "/", data=confluent(number, b"\0\2")).rows
    assert rows == [{"l.unit": "G", "r.unit": "KG"}]
    assert registry.requests == [
        "/schemas/ids/5",
        "/subjects/left/versions/1?deleted=true",
        "/subjects/a%2Fb%20c%3Fd%23%C3%A9%25/versions/1?deleted=true",
        "/subjects/right/versions/-1?deleted=true",
    ]


def test_references_in_a_cycle_and_a_context(lab, registry):
    number = registry.register(":.eu:a", record("A", b=["null", "B"]), [("B", "b", 1)])
    registry.register(":.eu:b", record("B", n="int", a=["null", "A"]), [("A", "a", 1)])
    data = confluent(number, b"\2\6\0")
    result = read(lab, registry.url, "--registry-subject=:.eu:a", "b.n", data=data)
    assert result.rows == [{"b.n": 3}]
    assert registry.requests[0] == "/subjects/%3A.eu%3Aa/versions?deleted=true"
    assert read(lab, registry.url, "--registry-subject=:.eu:", "b.n", data=data).rows == result.rows
    assert "/schemas/ids/1?subject=%3A.eu%3A" in registry.requests


def test_references_are_in_the_context_of_the_replys_subject(lab, registry):
    registry.register("money", record("Money", wrong="string"))
    registry.register(":.prod:money", record("Money", cents="long"))
    subject = ":.prod:orders-value"
    number = registry.register(subject, record(m="Money"), [("Money", "money", 1)], 100)
    registry.schemas[number]["subject"] = subject
    assert read(lab, registry.url, data=confluent(number, b"\2")).rows == [{"m.cents": 1}]


def rule(type_name, **members):
    return {"name": "r", "kind": "TRANSFORM", "mode": "WRITEREAD", "type": type_name, **members}


@pytest.mark.parametrize(
    "rules",
    [
        {"domainRules": [rule("CEL"), rule("ENCRYPT", tags=["PII"], disabled=False)]},
        {"encodingRules": [rule("ENCRYPT_PAYLOAD")]},
        {"encodingRules": [rule("COMPRESS")]},
    ],
)
def test_a_schema_with_an_encryption_rule_is_refused(lab, registry, rules):
    plain, secret = registry.register("t", TEXT), registry.register("t", TEXT, ruleSet=rules)
    data = confluent(plain, b"\2a") + confluent(secret, b"\2b")
    result = read(lab, registry.url, "--on-error=skip", data=data, status=1)
    assert_holds(result.err, "/schemas/ids/2", "encrypted", "writer-schemas")
    assert {"s": "b"} not in result.rows
    given = f"--writer-schemas={lab.write('2.avsc', TEXT)}"
    assert read(lab, registry.url, given, data=data).rows == [{"s": "a"}, {"s": "b"}]


def test_other_rules_do_not_matter(lab, registry):
    rules = [rule("ENCRYPT", disabled=True), rule("CEL", kind="CONDITION"), 7]
    registry.register("t", TEXT, ruleSet={"domainRules": rules, "encodingRules": None})
    assert read(lab, registry.url).rows == [{"s": "a"}]


@pytest.mark.parametrize("source", ["registry", "writer_schemas"])
def test_an_unknown_id_is_not_skipped_until_one_is_found(lab, registry, source):
    registry.register("t", TEXT)
    where = registry.url if source == "registry" else [lab.write("1.avsc", TEXT)]
    settings = {"framing": "confluent", "source_field": "m", "on_error": "skip", source: where}
    rows = [{"m": confluent(number, b"\2a")} for number in (1, 77, 78)]
    assert lab.run(rows, **settings).rows == [{"s": "a"}]
    assert_holds(lab.run(rows[1:], status=1, **settings).err, "id 77", "no id has been found")


@pytest.mark.parametrize("framing", ["confluent", "schema-repo"])
def test_a_login_page_is_never_skipped(lab, registry, framing):
    page = "<html>Sign in</html>"
    is_repo = framing == "schema-repo"
    registry.script = [(200, text if is_repo else {"schema": text}) for text in ('"int"', page)]
    rows = [{"m": confluent(number, b"\2")[is_repo:]} for number in (1, 2)]
    settings = {"framing": framing, "registry": registry.url, "registry_subject": "t"}
    result = lab.run(rows, source_field="m", on_error="skip", status=1, **settings)
    assert "not a schema" in result.err


def test_each_of_many_ids_is_fetched_once(lab, registry):
    numbers = [registry.register("t", {**TEXT, "doc": str(n)}) for n in range(260)]
    data = b"".join(confluent(number, b"\2a") for number in numbers) * 3
    assert read(lab, registry.url, data=data).rows == [{"s": "a"}] * 780
    assert len(registry.requests) == 260


def test_a_field_added_through_a_reference_is_not_lost(lab, registry):
    registry.register("in", record("In", a="int"))
    registry.register("in", record("In", a="int", b="int"))
    old, new = (registry.register("t", record(x="In"), [("In", "in", n)]) for n in (1, 2))
    data = confluent(old, b"\2") + confluent(new, b"\2\4")
    assert "x.b" in read(lab, registry.url, data=data, status=1).err


def test_an_unknown_or_foreign_id_is_bad_data_and_asked_for_once(lab, registry):
    good = registry.register("t", TEXT)
    foreign = registry.register("p", "syntax", schemaType="PROTOBUF")
    rows = [{"m": confluent(number, b"\2a")} for number in [good] + [77, foreign] * 50]
    settings = {"framing": "confluent", "registry": registry.url, "error_hop": True}
    assert lab.run(rows, source_field="m", **settings).rows == [{"s": "a"}]
    assert len(lab.rejected) == 100
    assert_holds(lab.rejected[0]["error_description"], "no schema with the id 77")
    assert_holds(lab.rejected[1]["error_description"], "PROTOBUF")
    assert len(registry.requests) == 3


@pytest.mark.parametrize("status", [408, 429, 500, 502, 503, 504])
def test_a_busy_registry_is_asked_three_more_times(lab, registry, status):
    registry.register("t", TEXT)
    registry.script = [(status, "busy")] * 3
    assert read(lab, registry.url).rows == [{"s": "a"}]
    registry.script = [(status, "busy")] * 4
    assert str(status) in read(lab, registry.url, "--on-error=skip", status=1).err
    assert len(registry.requests) == 8


@pytest.mark.parametrize(
    ("answer", "fact"),
    [
        (failure(401, "Unauthorized"), "registry-credentials"),
        (failure(40301, "Forbidden"), "403"),
        (failure(404, "HTTP 404 Not Found"), "404"),
        (failure(42202, "Invalid \x1b[31m"), "422"),
        ((404, "<html>"), "404"),
        ((200, "<html>"), "no schema"),
        ((200, ""), "no schema"),
        ((200, "[" * 100000), "no schema"),
        ((200, {"schema": '"int"', "references": [7]}), "no schema"),
    ],
    ids=range(9),
)
def test_other_failures_are_neither_retried_nor_skipped(lab, registry, answer, fact):
    registry.script = [answer]
    settings = {"framing": "confluent", "registry": registry.url, "error_hop": True}
    result = lab.run([{"m": confluent(1, b"\2")}], source_field="m", status=1, **settings)
    assert_holds(result.err, "/schemas/ids/1", fact)
    assert "\x1b" not in result.err
    assert len(registry.requests) == 1


def test_a_missing_reference_is_not_the_messages_fault(lab, registry):
    registry.register("t", record(x="In"), [("In", "gone", 1)])
    assert "gone" in read(lab, registry.url, "--on-error=skip", status=1).err


def test_a_registry_that_is_down_fails_the_run_unless_another_answers(lab, registry, closed_url):
    registry.register("t", TEXT)
    assert closed_url in read(lab, closed_url, "--on-error=skip", status=1).err
    assert read(lab, f"{closed_url}, {registry.url}", "--registry-retries=0").rows == [{"s": "a"}]


def test_a_silent_registry_times_out(lab, registry):
    registry.script = [(None, None)] * 2
    result = read(lab, registry.url, "--registry-timeout=100", "--registry-retries=1", status=1)
    assert "cannot ask the registry" in result.err


@pytest.mark.parametrize(
    ("header", "flag"),
    [
        (BASIC, "--registry-credentials=${USER}:${SECRET}"),
        (f"Bearer {PASSWORD}", "--registry-token=${SECRET}"),
    ],
)
def test_credentials_come_from_the_environment(lab, registry, header, flag):
    registry.register("t", TEXT)
    registry.authorization = header
    assert read(lab, registry.url, flag, env={"USER": "me", "SECRET": PASSWORD}).rows
    registry.script = [failure(401, f"wrong: {PASSWORD}")]
    result = read(lab, registry.url, flag, env={"USER": "me", "SECRET": PASSWORD}, status=1)
    assert "9731" not in result.err


def test_credentials_in_a_url_from_the_environment_are_used_and_not_shown(lab, registry):
    registry.register("t", TEXT)
    registry.authorization = BASIC
    env = {"URL": registry.url.replace("//", "//me:p%3Ass%2Fw%40rd-9731@")}
    assert read(lab, "${URL}", env=env).rows == [{"s": "a"}]
    registry.script = [(400, "")]
    assert "9731" not in read(lab, "${URL}", env=env, status=1).err
    env = {"URL": registry.url.replace("//", f"//me:{PASSWORD}@")}
    assert "9731" not in read(lab, "${URL}", env=env, status=2).err


@pytest.mark.parametrize(
    "settings",
    [
        {"registry_credentials": f"me:{PASSWORD}"},
        {"registry_token": PASSWORD},
        {"registry_headers": ["target: a", f"X-Api-Key: {PASSWORD}"]},
    ],
)
def test_a_secret_is_never_saved(lab, settings):
    file = transformation(lab.folder / "a.json", step("In", "avro-input", **settings))
    result = rowmill("run", file, "--save-as", lab.folder / "b.json", status=2)
    assert "never saved" in result.err
    assert "9731" not in result.err
    assert not (lab.folder / "b.json").exists()


def test_tls_with_a_certificate_authority_of_ones_own(lab):
    certificate, key = lab.folder / "ca.pem", lab.folder / "key.pem"
    command = [
        "openssl",
        "req",
        "-x509",
        "-newkey",
        "ed25519",
        "-nodes",
        "-subj",
        "/CN=registry",
        "-days",
        "2",
    ]
    names = ["-addext", "subjectAltName=IP:127.0.0.1"]
    subprocess.run(
        [*command, *names, "-out", certificate, "-keyout", key], check=True, capture_output=True
    )
    with Registry(tls=(certificate, key)) as registry:
        registry.register("t", TEXT)
        assert "certificate" in read(lab, registry.url, "--on-error=skip", status=1).err
        read(lab, registry.url, "--on-error=skip", "--registry-ca=missing.pem", status=1)
        assert read(lab, registry.url, f"--registry-ca={certificate}").rows == [{"s": "a"}]


def test_schema_repo(lab, registry):
    number = registry.register("my topic", TEXT)
    rows = [{"m": struct.pack(">i", each) + b"\2a"} for each in (number, 9)]
    settings = {"framing": "schema-repo", "registry": registry.url + "/repo", "source_field": "m"}
    result = lab.run(rows, registry_subject="my topic", error_hop=True, **settings)
    assert result.rows == [{"s": "a"}]
    assert_holds(lab.rejected[0]["error_description"], "id 9")
    assert registry.requests[0] == "/repo/my%20topic/id/1"
    result = lab.run(rows, registry_subject="typo", error_hop=True, status=1, **settings)
    assert_holds(result.err, "/repo/typo", "404")


def test_further_headers(lab, registry):
    registry.register("t", TEXT)
    flags = ["--registry-headers=target-sr-cluster: lsrc-1", "--registry-headers=X-Api-Key: ${KEY}"]
    assert read(lab, registry.url, *flags, env={"KEY": PASSWORD}).rows == [{"s": "a"}]
    sent = {(each["target-sr-cluster"], each["X-Api-Key"]) for each in registry.headers}
    assert sent == {("lsrc-1", PASSWORD)}


@pytest.mark.parametrize(
    "line", ["no colon", "a b: c", "a: b\r\nHost: x", "Authorization: Basic x"]
)
def test_a_wrong_header_is_not_sent(lab, registry, line):
    assert read(lab, registry.url, f"--registry-headers={line}", status=None).status != 0
    assert registry.requests == []
