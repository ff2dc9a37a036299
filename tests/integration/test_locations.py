"""The same rows from a file, nginx, OpenSSH and an S3 server."""

import json
import os
import re
import shutil
import signal
import subprocess
import tempfile
import threading
from dataclasses import replace
from pathlib import Path
from urllib.parse import quote

import location_servers as servers
import pytest
from avro_bytes import container, record
from location_servers import ACCOUNT, ALIAS, S3_KEYS, Relay
from support import read, rowmill, step, transformation
from web_server import PLAIN_ENVIRONMENT
from workloads import NESTED, write_container

WORKLOAD, REPEATS = replace(NESTED, n_distinct=2000), 20
FIELDS = ["id", "customer.address.city", "items[*].sku", "items[*].price", "total"]
ODD_NAMES = ["a b.avro", "a+b.avro", "k=v&x%41#.avro", "京都 é.avro"]
MEGABYTE = 1_000_000


def table(location, *words, **options):
    fields = [f"--field=c{n}={path}" for n, path in enumerate(FIELDS)]
    return rowmill("read", location, *fields, *words, "--to=csv", **options).out.splitlines()[1:]


def failure(location, **options):
    return rowmill("read", location, "--on-error=skip", "--to=null", status=1, **options).err


@pytest.fixture(scope="module")
def expected():
    return REPEATS * [
        f"{order['id']},{order['customer']['address']['city']},{item['sku']},{item['price']},"
        f"{order['total']}"
        for order in WORKLOAD.records
        for item in order["items"]
    ]


@pytest.fixture(scope="module")
def folder():
    """Makes folders that the servers' account can read, which pytest's own are not."""
    with tempfile.TemporaryDirectory() as top:
        os.chmod(top, 0o755)
        yield lambda name: Path(top, name).mkdir() or Path(top, name)


@pytest.fixture(scope="module")
def files(folder):
    top = folder("files")
    write_container(WORKLOAD, top / "nested.avro", REPEATS)
    write_container(WORKLOAD, top / "huge.avro", 20 * REPEATS)
    (top / "empty").touch()
    (top / "schema.avsc").write_text(json.dumps(record("Order", id="double")))
    (top / "odd" / "sub").mkdir(parents=True)
    for name in [*ODD_NAMES, "_SUCCESS", "sub/deep.avro"]:
        (top / "odd" / name).write_bytes(container(record(name="string"), [{"name": name}]))
    for name in ("k=a%3Ab c", "k=%2541"):
        (top / "table" / name).mkdir(parents=True)
        (top / "table" / name / "a.avro").write_bytes(container(record(n="int"), [{"n": 1}]))
    return top


@pytest.fixture(autouse=True)
def environment(monkeypatch):
    for name, value in PLAIN_ENVIRONMENT.items():
        monkeypatch.setenv(name, value)


class Web:
    def __init__(self, scheme, port, certificate, files):
        self.scheme, self.port, self.certificate, self.files = scheme, port, certificate, files

    def locate(self, name, port=None):
        """The location of a file, and the variables that it needs."""
        url = f"{self.scheme}://127.0.0.1:{port or self.port}/{name}"
        return url, {"ROWMILL_CA_FILE": str(self.certificate)}

    def put(self, name, source):
        shutil.copy(source, self.files / name)


class Sftp(Web):
    def __init__(self, port, host_key, home, files):
        self.port, self.host_key, self.home, self.files = port, host_key, home, files

    def locate(self, name, port=None):
        (self.home / "known").write_text(f"[127.0.0.1]:{port or self.port} {self.host_key}")
        return f"sftp://{ACCOUNT}@127.0.0.1:{port or self.port}{self.files}/{name}", {
            "ROWMILL_SSH_KNOWN_HOSTS": str(self.home / "known"),
            "ROWMILL_SSH_KEY": str(self.home / "key"),
        }


class Bucket:
    def __init__(self, server):
        self.server, self.port = server, server.port

    def locate(self, name, port=None):
        return f"s3://data/{name}", S3_KEYS | {
            "AWS_ENDPOINT_URL": f"https://127.0.0.1:{port or self.port}",
            "AWS_CA_BUNDLE": str(self.server.certificate),
        }

    def put(self, name, source):
        self.server.send(f"data/{quote(name)}", "-T", source)


@pytest.fixture(scope="module")
def nginx(folder, files):
    home = folder("nginx")
    with servers.nginx(home, files) as (plain, secure):
        yield {
            scheme: Web(scheme, port, home / "public.crt", files)
            for scheme, port in [("http", plain), ("https", secure)]
        }


@pytest.fixture
def http(nginx):
    return nginx["http"]


@pytest.fixture
def https(nginx):
    return nginx["https"]


@pytest.fixture(scope="module")
def sftp(folder, files):
    home = folder("ssh")
    with servers.openssh(home) as (port, host_key):
        yield Sftp(port, host_key, home, files)


@pytest.fixture(scope="module")
def s3(folder, files):
    with servers.minio(folder("minio")) as server:
        bucket = Bucket(server)
        server.send("data", "-X", "PUT")
        for path in filter(Path.is_file, files.rglob("*")):
            bucket.put(str(path.relative_to(files)), path)
        yield bucket


@pytest.fixture(params=["http", "https", "sftp", "s3"])
def place(request):
    return request.getfixturevalue(request.param)


def test_local_file(files, expected):
    assert table(files / "nested.avro") == expected


def test_whole_file(place, files, expected):
    with Relay(place.port) as relay:
        location, env = place.locate("nested.avro", relay.port)
        assert table(location, env=env) == expected
    # SFTP reads ahead, past the end of each range.
    assert relay.n_bytes < 1.5 * (files / "nested.avro").stat().st_size


def test_dropped_connections(place, expected):
    with Relay(place.port, 100, MEGABYTE, 3 * MEGABYTE) as relay:
        location, env = place.locate("nested.avro", relay.port)
        assert table(location, env=env) == expected
    assert not relay.breaks


def test_stalled_connection(place, expected):
    with Relay(place.port, MEGABYTE, stalls=True) as relay:
        location, env = place.locate("nested.avro", relay.port)
        assert table(location, env=env | {"ROWMILL_TIMEOUT_MS": "700"}) == expected
    assert not relay.breaks


def test_splits(place, files, expected):
    location, env = place.locate("nested.avro")
    size, length = (files / "nested.avro").stat().st_size, 900_001
    splits = [f"--split={start}:{length}" for start in range(0, size, length)]
    assert [row for split in splits for row in table(location, split, env=env)] == expected


@pytest.mark.parametrize("word", ["--limit=5", f"--split={50 * MEGABYTE}:100000"])
def test_part_of_a_huge_file(place, files, word):
    with Relay(place.port) as relay:
        location, env = place.locate("huge.avro", relay.port)
        assert table(location, word, env=env) == table(files / "huge.avro", word) != []
    assert relay.n_bytes < (files / "huge.avro").stat().st_size / 4


def test_changed_file(place, files):
    def change():
        place.put("changing.avro", files / "odd" / "_SUCCESS")

    place.put("changing.avro", files / "nested.avro")
    with Relay(place.port, MEGABYTE, on_break=change) as relay:
        location, env = place.locate("changing.avro", relay.port)
        assert "changed on the server" in failure(location, env=env)


def test_schema(place, files):
    location, env = place.locate("schema.avsc")
    result = rowmill("read", files / "nested.avro", "--schema", location, "--limit=2", env=env)
    assert result.out == "id\n0.0\n1.0\n"


def test_missing_and_empty_files(place):
    location, env = place.locate("missing")
    assert re.search("(?i)missing: .*no (such file|file matches)", failure(location, env=env))
    location, env = place.locate("empty")
    assert "the file is empty" in rowmill("read", location, env=env, status=1).err


@pytest.mark.parametrize("place", ["sftp", "s3"], indirect=True)
@pytest.mark.parametrize(
    ("pattern", "names"),
    [
        ("odd/", ODD_NAMES),
        ("odd", ODD_NAMES),
        ("odd/a?b.*", ODD_NAMES[:2]),
        ("odd/a+*", ["a+b.avro"]),
        ("odd/京都 é.avro", ["京都 é.avro"]),
        ("o*/**/d*", ["sub/deep.avro"]),
    ],
)
def test_folders_and_odd_names(place, pattern, names):
    location, env = place.locate(pattern)
    assert [row["name"] for row in read(location, env=env)] == names


@pytest.mark.parametrize("place", ["sftp", "s3"], indirect=True)
@pytest.mark.parametrize("pattern", ["table", "table/*/*.avro"])
def test_a_table_in_folders(place, pattern):
    location, env = place.locate(pattern)
    assert {row["k"] for row in read(location, env=env)} == {"a:b c", "%41"}


def test_certificate_is_verified(https, s3):
    location, env = https.locate("nested.avro")
    assert "certificate" in failure(location)
    assert "certificate" in failure(location.replace("127.0.0.1", "localhost"), env=env)
    location, env = s3.locate("nested.avro")
    assert "certificate" in failure(location, env=env | {"AWS_CA_BUNDLE": str(https.certificate)})


def test_redirects_go_up_to_https_and_never_down(http, https, expected):
    location, env = http.locate("up/nested.avro")
    assert table(location, env=env) == expected
    assert "not an https URL" in failure(https.locate("down/nested.avro")[0], env=env)


def test_host_key_is_verified(sftp, tmp_path):
    location, env = sftp.locate("nested.avro")
    env["ROWMILL_SSH_KNOWN_HOSTS"] = str(tmp_path / "known")
    assert "host key" in failure(location, env=env)
    (tmp_path / "known").write_text(
        f"[127.0.0.1]:{sftp.port} {servers.make_ssh_key(tmp_path / 'k')}"
    )
    assert "host key" in failure(location, env=env)


def test_ssh_files_in_their_usual_place(sftp, tmp_path):
    location, _ = sftp.locate("odd/a b.avro")
    (tmp_path / ".ssh").mkdir()
    shutil.copy(sftp.home / "locked", tmp_path / ".ssh" / "id_ecdsa")
    servers.run(
        "ssh-keygen",
        "-H",
        "-f",
        shutil.copy(sftp.home / "known", tmp_path / ".ssh" / "known_hosts"),
    )
    env = {"HOME": str(tmp_path), "ROWMILL_SSH_KEY": "", "ROWMILL_SSH_KNOWN_HOSTS": ""}
    assert len(read(location, env=env | {"ROWMILL_SSH_PASSPHRASE": "open up"})) == 1
    assert "ROWMILL_SSH_KEY" in failure(location, env=env | {"ROWMILL_SSH_PASSPHRASE": "wrong"})


def test_revoked_host_key(sftp):
    location, env = sftp.locate("nested.avro")
    with (sftp.home / "known").open("a") as known:
        known.write(f"@revoked * {sftp.host_key}")
    assert "host key is revoked" in failure(location, env=env)


@pytest.mark.parametrize("host_key", ["host.pub", "host-rsa.pub"])
def test_hashed_known_hosts_with_other_servers(sftp, tmp_path, host_key):
    location, env = sftp.locate("odd/a b.avro")
    known = tmp_path / "known %h"
    known.write_text(
        f"# Servers\nfirst.invalid {(sftp.home / 'locked.pub').read_text()}"
        f"[127.0.0.1]:{sftp.port} {(sftp.home / host_key).read_text()}"
        f"last.invalid {(sftp.home / 'locked.pub').read_text()}"
    )
    servers.run("ssh-keygen", "-H", "-f", known)
    assert "127.0.0.1" not in known.read_text()
    assert len(read(location, env=env | {"ROWMILL_SSH_KNOWN_HOSTS": str(known)})) == 1


def test_rsa_key_behind_one_that_the_server_does_not_know(sftp, tmp_path):
    location, env = sftp.locate("odd/a b.avro")
    assert len(read(location, env=env | {"ROWMILL_SSH_KEY": str(sftp.home / "rsa")})) == 1
    (tmp_path / ".ssh").mkdir()
    servers.make_ssh_key(tmp_path / ".ssh" / "id_ed25519")
    shutil.copy(sftp.home / "rsa", tmp_path / ".ssh" / "id_rsa")
    (tmp_path / ".ssh" / "config").write_text("User nobody\n")
    assert len(read(location, env=env | {"HOME": str(tmp_path), "ROWMILL_SSH_KEY": ""})) == 1


def test_ssh_agent(sftp, tmp_path):
    location, env = sftp.locate("odd/a b.avro")
    socket = sftp.home / "agent"
    env |= {"SSH_AUTH_SOCK": str(socket), "ROWMILL_SSH_KEY": "", "HOME": str(tmp_path)}
    with servers.running(tmp_path, ["ssh-agent", "-D", "-a", socket], socket.exists):
        servers.run("ssh-add", sftp.home / "key", env=os.environ | env)
        assert len(read(location, env=env)) == 1


def test_sftp_password_from_a_variable(sftp, tmp_path):
    location, env = sftp.locate("odd/a?b.*")
    file = transformation(
        tmp_path / "a.json",
        step(
            "Read", "avro-input", source=[location.replace(f"{ACCOUNT}@", ALIAS + ":${PASSWORD}@")]
        ),
        step("Write", "text-output", file="-"),
    )
    env |= {"ROWMILL_SSH_KEY": "", "HOME": str(tmp_path)}
    result = rowmill("run", file, env=env | {"PASSWORD": servers.password_for(sftp.port)})
    assert result.out.splitlines() == ["name", *ODD_NAMES[:2]]
    message = rowmill("run", file, env=env | {"PASSWORD": f"{sftp.port}/pw-secret"}, status=1).err
    assert "refuses the login" in message and "pw-secret" not in message


@pytest.mark.parametrize("pattern", ["", "*.avro", "**", "*/*", "**/deep.avro", "*//deep.avro"])
def test_sftp_lists_what_a_local_glob_does(sftp, files, pattern):
    top = files / "links"
    if not top.exists():
        (top / "real").mkdir(parents=True)
        for name in ["a -> b.avro", " c.avro", "line\nend.avro", "real/deep.avro"]:
            (top / name).write_bytes(container(record(name="string"), [{"name": name}]))
        (top / "file.avro").symlink_to(files / "odd" / "a b.avro")
        (top / "folder").symlink_to(files / "odd" / "sub")
        (top / "real" / "loop").symlink_to(top)
        os.mkfifo(top / "pipe.avro")
    location, env = sftp.locate(f"links/{pattern}")
    assert read(location, env=env) == read(f"{top}/{pattern}") != []


def test_sftp_home_and_unreadable_file(sftp, files):
    _, env = sftp.locate("")
    shutil.copy(files / "odd" / "a b.avro", sftp.home / "mine.avro")
    home = f"sftp://{ACCOUNT}@127.0.0.1:{sftp.port}/~/"
    assert read(home + "mine.avro", env=env) == read(home + "m*.avro", env=env) != []
    (sftp.home / "mine.avro").chmod(0)
    assert "mine.avro: Permission denied" in failure(home + "m*.avro", env=env)


def test_sftp_goes_on_while_each_connection_brings_something(sftp, expected):
    with Relay(sftp.port, *range(150_000, 2 * MEGABYTE, 150_000)) as relay:
        location, env = sftp.locate("nested.avro", relay.port)
        assert table(location, env=env | {"ROWMILL_RETRIES": "3"}) == expected
    assert not relay.breaks


def test_sftp_files_share_a_session(sftp):
    def count_logins():
        return (sftp.home / "log").read_text().count("Accepted publickey")

    location, env = sftp.locate("odd/**")
    before = count_logins()
    assert len(read(location, env=env)) == len(ODD_NAMES) + 1
    assert 1 <= count_logins() - before <= 2


@pytest.mark.parametrize("n_bytes", [1, 2500, MEGABYTE])
def test_silent_sftp_server(sftp, n_bytes):
    with Relay(sftp.port, n_bytes, stalls=True) as relay:
        location, env = sftp.locate("nested.avro", relay.port)
        env |= {"ROWMILL_TIMEOUT_MS": "300", "ROWMILL_RETRIES": "0"}
        assert "sent nothing for 300 ms" in failure(location, env=env)

    has_stalled = threading.Event()
    with Relay(sftp.port, n_bytes, stalls=True, on_break=has_stalled.set) as relay:
        location, env = sftp.locate("nested.avro", relay.port)
        env |= {"ROWMILL_TIMEOUT_MS": "600000"}
        command = ["rowmill", "read", location, "--to=null"]
        with subprocess.Popen(command, env=os.environ | env) as process:
            try:
                assert has_stalled.wait(60)
                process.send_signal(signal.SIGTERM)
                assert process.wait(60) != 0
            finally:
                process.kill()


def test_listing_of_many_pages(s3, files):
    s3.server.send("data/many/[0001-1003]", "-T", files / "odd" / "a b.avro")
    location, env = s3.locate("many")
    paths = [row["source_path"] for row in read(location, "--source-info", env=env)]
    assert paths == [f"s3://data/many/{n:04}" for n in range(1, 1004)]


def test_s3_credentials(s3):
    location, env = s3.locate("odd/a+b.avro")
    assert "SignatureDoesNotMatch" in failure(location, env=env | {"AWS_SECRET_ACCESS_KEY": "no"})
    assert "is not set" in failure(location, env=env | dict.fromkeys(S3_KEYS, ""))

    reply = s3.server.send("", "-d", "Action=AssumeRole&Version=2011-06-15", service="sts")
    tags = ["AccessKeyId", "SecretAccessKey", "SessionToken"]
    for name, tag in zip([*S3_KEYS, "AWS_SESSION_TOKEN"], tags, strict=True):
        env[name] = re.search(f"<{tag}>(.*?)<", reply)[1]
    assert read(location, env=env) == [{"name": "a+b.avro"}]


def test_public_bucket(s3, files):
    rule = {"Effect": "Allow", "Principal": "*", "Action": "s3:GetObject"}
    policy = {"Version": "2012-10-17", "Statement": [rule | {"Resource": "arn:aws:s3:::open/*"}]}
    s3.server.send("open", "-X", "PUT")
    s3.server.send("open?policy=", "-X", "PUT", "-d", json.dumps(policy))
    s3.server.send("open/f", "-T", files / "odd" / "a b.avro")
    env = s3.locate("")[1] | dict.fromkeys(S3_KEYS, "")
    assert read("s3://open/f", env=env) == [{"name": "a b.avro"}]
