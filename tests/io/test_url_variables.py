"""A variable in a URL's user or password reaches the server as it is, and no message."""

import random
import string
from base64 import b64encode

import pytest
from avro_bytes import container, record
from support import rowmill, step, transformation
from web_server import Answer

FILE = container(record(n="long"), [{"n": 7}])
# Each starts with the server's address, so that a URL that is misread still leads there.
USER = "127.0.0.1"
ENDINGS = ["/pw-secret", "?pw-secret", "#pw-secret", '/%41 é,${X}:[]\\+&="\n']


def run(folder, env, status=0, members=None, **settings):
    file = transformation(
        folder / "a.json",
        step("Read", "avro-input", **settings),
        step("Write", "text-output", file="-"),
        **members or {},
    )
    return rowmill("run", file, env=env, status=status)


def basic(user, password):
    return "Basic " + b64encode(f"{user}:{password}".encode()).decode()


def assert_logins(web, user, password, *paths):
    assert set(web.sent("Authorization")) == {basic(user, password)}
    assert {target for target, _ in web.requests} == set(paths)


@pytest.fixture
def host(web):
    web.put("/a.avro", FILE)
    return f"127.0.0.1:{web.server_port}"


@pytest.mark.parametrize("ending", ENDINGS)
@pytest.mark.parametrize(
    "template",
    [
        "http://${U}:${P}@${HOST}/a.avro",
        "${SCHEME}://${U}:${P}@${HOST}${FILE}",
        "${START}:${P}@${HOST}/a.avro",
        "http://${BOTH}@${HOST}/a.avro",
    ],
)
def test_password(web, host, tmp_path, template, ending):
    password = f"{web.server_port}{ending}"
    env = {"U": USER, "P": password, "BOTH": f"{USER}:{password}", "HOST": host}
    env |= {"SCHEME": "http", "START": f"http://{USER}", "FILE": "/a.avro"}
    assert run(tmp_path, env, source=[template]).out == "n\n7\n"
    assert_logins(web, USER, password, "/a.avro")


def test_random_users_and_passwords(web, host, tmp_path):
    chance = random.Random(1)
    logins = [
        ["".join(chance.choices(string.punctuation.replace(":", "") + "4aé ", k=12)) for _ in "up"]
        for _ in range(30)
    ]
    env = {}
    for n, login in enumerate(logins):
        login[1] = f"{web.server_port}/{login[1]}"
        env |= {f"U{n}": f"{host}/{login[0]}", f"P{n}": login[1]}
    sources = [f"http://${{U{n}}}:${{P{n}}}@{host}/a.avro" for n in range(len(logins))]
    assert run(tmp_path, env, source=sources).out == "n\n" + "7\n" * len(logins)
    assert set(web.sent("Authorization")) == {basic(f"{host}/{u}", p) for u, p in logins}


def test_list_of_registries(web, other_web, host, tmp_path):
    other_web.tamper = lambda *_: Answer(503)
    web.put("/schemas/ids/1", b'{"schema": "\\"long\\""}')
    (tmp_path / "m.bin").write_bytes(b"\0\0\0\0\1\x0e")
    password = f"{web.server_port}/a,b"
    env = {"FIRST": other_web.url.removeprefix("http://"), "P": password}
    registry = f"http://${{FIRST}},http://{USER}:${{P}}@{host}"
    result = run(tmp_path, env, source=["m.bin"], framing="confluent", registry=registry)
    assert result.out.endswith("\n7\n") and other_web.requests
    assert_logins(web, USER, password, "/schemas/ids/1", "/schemas/ids/1/subjects")


@pytest.mark.parametrize("reference", ["${P}", "%%P%%", "%%INDIRECT%%", "${INDIRECT}"])
@pytest.mark.parametrize("source", ["{}", "${{URL}}"])
def test_pdi_variables_are_escaped_once(web, host, tmp_path, source, reference):
    url = f"http://{USER}:{reference}@{host}/a.avro"
    env = {"P": f"{web.server_port}/%41", "INDIRECT": "${P}", "URL": url}
    if source != "{}" and "%%" in reference:
        source = "%%URL%%"
    run(tmp_path, env, members={"pdi-variables": True}, source=[source.format(url)])
    assert_logins(web, USER, env["P"], "/a.avro")


@pytest.mark.parametrize("ending", ENDINGS[:3])
@pytest.mark.parametrize("start", ["http://", "http:/", "htp://", "s3://", "file://"])
def test_no_message_shows_it(web, host, tmp_path, start, ending):
    env = {"P": f"{web.server_port}{ending}"}
    result = run(tmp_path, env, status=None, source=[f"{start}{USER}:${{P}}@{host}/missing"])
    assert result.status != 0 and "pw-secret" not in result.err
    assert not any("pw-secret" in target for target, _ in web.requests)


@pytest.mark.parametrize(
    "source", ["http://${HOST}/${NAME}@2", "s3://${KEY}@2", "file://${PATH_}@2", "${PATH_}@2"]
)
def test_other_parts_are_not_escaped(web, host, tmp_path, source):
    web.put("/b/d/a@2", FILE)
    (tmp_path / "a@2").write_bytes(FILE)
    env = {"HOST": host, "NAME": "b/d/a", "KEY": "b/d/a", "PATH_": str(tmp_path / "a")}
    assert run(tmp_path, env, source=[source]).out == "n\n7\n"


def test_literal_password_that_starts_with_a_slash_is_refused(web, host):
    # As a proxy, the server would also get a request that went to the wrong port.
    env = {"http_proxy": web.url, "no_proxy": "", "NO_PROXY": ""}
    result = rowmill("read", f"http://{USER}:/pw-secret@{host}/a.avro", env=env, status=2)
    assert "%2F" in result.err and "pw-secret" not in result.err
    assert not web.requests
