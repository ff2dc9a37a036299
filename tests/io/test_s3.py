import hashlib
import hmac
import json
import re
from urllib.parse import parse_qsl, quote, unquote

import pytest
from avro_bytes import container, record
from support import read, rowmill
from web_server import Answer

KEYS = [
    *("d/_SUCCESS", "d/.hidden", "d/a b+c.avro", "d/q?#%41.avro", "d/x.avro", "d/é&=.avro"),
    *("d/sub/deep/z.avro", "d/sub/y.avro", "d/_temporary/t.avro", "d2/w.avro", "odd[1]/v.avro"),
    *("odd1/u.avro", "top/../dots"),
]
TOP_OF_D = ["d/a b+c.avro", "d/q?#%41.avro", "d/x.avro", "d/é&=.avro"]
CREDENTIALS = {"AWS_ACCESS_KEY_ID": "ID", "AWS_SECRET_ACCESS_KEY": "hu/sh+"}


@pytest.fixture(autouse=True)
def bucket(web):
    web.put("/b/d/", b"")
    for key in KEYS:
        web.put(f"/b/{key}", container(record(key="string"), [{"key": key}]))


def failure(location, status=1, **env):
    return rowmill("read", location, "--on-error=skip", status=status, env=env).err


@pytest.mark.parametrize(
    ("pattern", "keys"),
    [
        ("d", TOP_OF_D),
        ("d/", TOP_OF_D),
        ("d/*.avro", TOP_OF_D),
        ("d/?.avro", ["d/x.avro"]),
        ("d/_S*", ["d/_SUCCESS"]),
        ("d*/[wx].avro", ["d/x.avro", "d2/w.avro"]),
        ("d/**", sorted([*TOP_OF_D, "d/sub/deep/z.avro", "d/sub/y.avro"])),
        ("**/z.avro", ["d/sub/deep/z.avro"]),
        ("*/sub/", ["d/sub/y.avro"]),
        ("odd[1]", ["odd[1]/v.avro"]),
        ("d/q?#%41.avro", ["d/q?#%41.avro"]),
        ("top/../dots", ["top/../dots"]),
    ],
)
def test_folders_and_globs(pattern, keys):
    rows = read(f"s3://b/{pattern}", "--source-info")
    assert [(row["key"], row["source_path"]) for row in rows] == [(k, f"s3://b/{k}") for k in keys]


@pytest.mark.parametrize(
    ("pattern", "keys"),
    [
        ("e/**", ["e///c", "e//b", "e/a", "e/sub//d"]),
        ("e/**/d", ["e/sub//d"]),
        ("e/*/b", ["e//b"]),
        ("e*//b", ["e//b"]),
        ("e//", ["e//b"]),
        ("e/", ["e/a"]),
        ("**/root", ["/root"]),
    ],
)
@pytest.mark.parametrize("markers", [[], ["e_$folder$", "e/sub_$folder$", "e/", "e//"]])
def test_empty_names_and_folder_markers(web, pattern, keys, markers):
    for key in ["e/a", "e//b", "e///c", "e/sub//d", "/root"]:
        web.put(f"/b/{key}", container(record(key="string"), [{"key": key}]))
    for key in markers:
        web.put(f"/b/{key}", b"")
    assert [row["key"] for row in read(f"s3://b/{pattern}")] == keys


def test_nothing_is_an_error():
    assert "s3://b/d/nope: no file matches" in failure("s3://b/d/nope")
    assert "s3://b: the folder has no files" in failure("s3://b")


@pytest.mark.parametrize(
    "page",
    [
        b"<html>welcome</html>",
        b"<ListBucketResult><Contents><Key>d/x.avro</Key></Contents>",
        b"<ListBucketResult><IsTruncated>true</IsTruncated></ListBucketResult>",
        b"<ListBucketResult><IsTruncated>true</IsTruncated>"
        b"<NextContinuationToken>a+/=&amp;0</NextContinuationToken></ListBucketResult>",
        b"",
    ],
    ids=["other", "cut", "no-token", "same-token", "empty"],
)
def test_partial_listing_is_an_error(web, page):
    web.tamper = lambda *_: Answer(200, page)
    assert "list of files is not whole" in failure("s3://b/d/")


def test_broken_listing_is_fetched_again(web):
    left = web.break_at(100)
    assert [row["key"] for row in read("s3a://b/d/")] == TOP_OF_D
    assert not left


def test_a_listing_that_fails_once_is_reported(web):
    web.put("/b/t/day=7/a.bin", b"\x02")
    flags = "--format=binary-datum", "--schema-text", json.dumps(record(n="int"))
    assert rowmill("read", "s3://b/t/", *flags).out == "n,day\n1,7\n"

    answers = [Answer(200, b"<html>welcome</html>")]
    web.tamper = lambda *_: answers.pop() if answers else None
    assert "list of files is not whole" in rowmill("read", "s3://b/t/", *flags, status=1).err


def signature_of(target, headers, secret):
    """Signature Version 4 of a GET, from the request's canonical form."""
    scope, names = re.search(
        r"Credential=\w+/(.*), SignedHeaders=(.*),", headers["Authorization"]
    ).groups()
    path, _, query = target.partition("?")
    pairs = sorted(parse_qsl(query, keep_blank_values=True))
    request = [
        "GET",
        quote(unquote(path)),
        "&".join(f"{name}={quote(value, safe='')}" for name, value in pairs),
        "".join(f"{name}:{headers[name]}\n" for name in names.split(";")),
        names,
        headers["x-amz-content-sha256"],
    ]
    digest = hashlib.sha256("\n".join(request).encode()).hexdigest()
    key = f"AWS4{secret}".encode()
    for text in [
        *scope.split("/"),
        f"AWS4-HMAC-SHA256\n{headers['x-amz-date']}\n{scope}\n{digest}",
    ]:
        key = hmac.digest(key, text.encode(), "sha256")
    return key.hex()


def test_requests_are_signed(web):
    env = CREDENTIALS | {"AWS_SESSION_TOKEN": "to/ken=", "AWS_DEFAULT_REGION": "eu-north-1"}
    assert len(read("s3://b/d/", env=env)) == len(TOP_OF_D)
    for target, headers in web.requests:
        assert headers["Authorization"].endswith(signature_of(target, headers, "hu/sh+"))
        assert re.search("/eu-north-1/s3/.*;x-amz-security-token", headers["Authorization"])
        assert headers["x-amz-content-sha256"] == hashlib.sha256().hexdigest()
        assert headers["x-amz-security-token"] == "to/ken="


def test_no_keys_is_anonymous(web):
    assert len(read("s3://b/d/x.avro")) == 1
    assert set(web.sent("Authorization")) == {None}
    web.tamper = lambda *_: Answer(403, b"<Error><Code>AccessDenied</Code></Error>")
    assert "403 AccessDenied), and AWS_ACCESS_KEY_ID is not set" in failure("s3://b/d/x.avro")


def test_bucket_in_another_region(web):
    moved = Answer(301, headers={"x-amz-bucket-region": "ap-east-1"})
    web.tamper = lambda _, headers: None if "ap-east-1" in headers["Authorization"] else moved
    assert len(read("s3://b/d/", env=CREDENTIALS)) == len(TOP_OF_D)


def test_redirect_is_not_followed(web, other_web):
    web.tamper = lambda *_: Answer(307, headers={"Location": other_web.url})
    assert "307" in failure("s3://b/d/x.avro", **CREDENTIALS)
    assert not other_web.requests


def test_endpoint_for_s3_comes_first(web, other_web):
    env = {"AWS_ENDPOINT_URL_S3": web.url + "/", "AWS_ENDPOINT_URL": other_web.url}
    assert len(read("s3://b/d/x.avro", env=env)) == 1


@pytest.mark.parametrize(
    ("name", "value", "words"),
    [
        ("AWS_SESSION_TOKEN", "hush\r\nX-Extra: 1", "x-amz-security-token"),
        ("AWS_ACCESS_KEY_ID", "hush\r\nX-Extra: 1", "AWS_ACCESS_KEY_ID"),
        ("AWS_SECRET_ACCESS_KEY", "hush\r", "AWS_SECRET_ACCESS_KEY"),
        ("AWS_SECRET_ACCESS_KEY", "", "together"),
        ("AWS_REGION", "a\nb", "AWS_REGION"),
        ("AWS_ENDPOINT_URL", "127.0.0.1", "AWS_ENDPOINT_URL"),
    ],
)
def test_bad_variables(web, name, value, words):
    message = failure("s3://b/d/x.avro", 2, **CREDENTIALS | {name: value})
    assert words in message and "hush" not in message
    assert not web.requests


def test_keys_in_the_location_are_refused():
    message = failure("s3://id:hu/hush@b/d/", 2)
    assert "AWS_ACCESS_KEY_ID" in message and "hush" not in message


def test_a_table_in_folders(web):
    for key in ["t/day=1%3A2/a", "t/day=3/hour=4/a", "t/old/a", "t/_tmp/a"]:
        web.put(f"/b/{key}", container(record(key="string"), [{"key": key}]))
    web.put("/b/t/day=3/idle.avro", b"")
    result = rowmill("read", "s3://b/t", "--to=jsonl")
    assert [(row["day"], row["hour"]) for row in result.rows] == [("1:2", None), ("3", "4")]
    assert "1 subfolder is not read: s3://b/t/old/" in result.err
    assert "1 file of no bytes" in result.err
