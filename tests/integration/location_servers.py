"""Real servers on loopback: nginx, OpenSSH and MinIO, and a relay that breaks connections."""

import getpass
import os
import pwd
import secrets
import select
import shutil
import socket
import socketserver
import subprocess
import threading
import time
from contextlib import contextmanager, suppress

import pytest
from support import TOP

CACHE = TOP / "build" / "servers"
MINIO = "minio-server=2025.01.20.14.49.07"
S3_KEYS = {"AWS_ACCESS_KEY_ID": "tester", "AWS_SECRET_ACCESS_KEY": "made/up+secret"}
# As root, sshd wants an account and a folder that only its installation makes.
ACCOUNT = "daemon" if os.getuid() == 0 else getpass.getuser()
# With this name for it, a URL whose user and password are misread still leads to the server.
ALIAS = "127.0.0.1"
SECRET = secrets.token_hex()


def run(*command, **options):
    done = subprocess.run(list(map(str, command)), capture_output=True, text=True, **options)
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout


def unpack(package, folder):
    """Installing a server's package would also start it, for the whole network."""
    CACHE.mkdir(parents=True, exist_ok=True)
    if not list(CACHE.glob(f"{package}_*.deb")):
        run("apt-get", "download", package, cwd=CACHE)
    run("dpkg-deb", "--extract", max(CACHE.glob(f"{package}_*.deb")), folder)


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as probe:
        return probe.getsockname()[1]


def accepts(port):
    with socket.socket() as probe:
        return probe.connect_ex(("127.0.0.1", port)) == 0


@contextmanager
def running(folder, command, is_ready, **options):
    log = folder / "log"
    with (
        log.open("w") as output,
        subprocess.Popen(command, stdout=output, stderr=output, cwd=folder, **options) as process,
    ):
        try:
            deadline = time.monotonic() + 60
            while not is_ready():
                assert process.poll() is None and time.monotonic() < deadline, log.read_text()
                time.sleep(0.05)
            yield
        finally:
            process.terminate()


def make_certificate(folder):
    """Writes public.crt, which is its own authority and is good for 127.0.0.1, and private.key."""
    words = "req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -subj /CN=test -days 2"
    words += " -addext subjectAltName=IP:127.0.0.1 -out public.crt -keyout private.key"
    run("openssl", *words.split(), cwd=folder)
    return folder / "public.crt"


def make_ssh_key(path, kind="ed25519", passphrase=""):
    """Returns the public key."""
    run("ssh-keygen", "-q", "-t", kind, "-N", passphrase, "-f", path)
    return path.with_suffix(".pub").read_text()


@contextmanager
def nginx(folder, files):
    """Yields the ports for http and https. /up/ and /down/ redirect from one to the other."""
    plain, secure = free_port(), free_port()
    unpack("nginx", folder)
    make_certificate(folder)
    kinds = ["client_body", "proxy", "fastcgi", "uwsgi", "scgi"]
    (folder / "conf").write_text(f"""
        daemon off; master_process off; pid pid; events {{}}
        http {{
          access_log off; {"".join(f"{kind}_temp_path temporary;" for kind in kinds)}
          server {{
            listen 127.0.0.1:{plain}; listen 127.0.0.1:{secure} ssl; root {files};
            ssl_certificate public.crt; ssl_certificate_key private.key;
            location ~ ^/up/(.*) {{ return 302 https://127.0.0.1:{secure}/$1; }}
            location ~ ^/down/(.*) {{ return 302 http://127.0.0.1:{plain}/$1; }}
          }}
        }}""")
    command = [folder / "usr/sbin/nginx", "-p", folder, "-c", folder / "conf", "-e", "stderr"]
    with running(folder, command, lambda: accepts(secure)):
        yield plain, secure


def password_for(port):
    return f"{port}/?#@:%41 é,{SECRET}"


def own_accounts(folder, password):
    """The variables that give a server accounts of its own. The group of the tests' files has a
    space in its name, as in Active Directory."""
    unpack("libnss-wrapper", folder)
    account = pwd.getpwnam(ACCOUNT)
    digest = run("openssl", "passwd", "-6", "-stdin", input=password).strip()
    entry = f"{digest}:{account.pw_uid}:{account.pw_gid}::{folder}:/bin/sh"
    (folder / "passwd").write_text(f"{ACCOUNT}:{entry}\n{ALIAS}:{entry}\n")
    (folder / "group").write_text(f"domain users:x:{os.getgid()}:\n")
    return {
        "LD_PRELOAD": next(folder.glob("usr/lib/*/libnss_wrapper.so")),
        "NSS_WRAPPER_PASSWD": folder / "passwd",
        "NSS_WRAPPER_GROUP": folder / "group",
    }


@contextmanager
def openssh(folder):
    """Yields the port and the host's public key; it has another in `host-rsa.pub`. ACCOUNT, whose
    home is the folder, gets in with a password or with the keys `key`, `rsa` and `locked`, whose
    passphrase is `open up`."""
    port = free_port()
    unpack("openssh-server", folder)
    host_key = make_ssh_key(folder / "host")
    make_ssh_key(folder / "host-rsa", "rsa")
    for name in "host", "host-rsa":
        shutil.chown(folder / name, ACCOUNT)
    keys = make_ssh_key(folder / "key") + make_ssh_key(folder / "locked", "ecdsa", "open up")
    (folder / "authorized").write_text(keys + make_ssh_key(folder / "rsa", "rsa"))
    (folder / "conf").write_text(f"""
        ListenAddress 127.0.0.1:{port}
        HostKey {folder}/host
        HostKey {folder}/host-rsa
        AuthorizedKeysFile {folder}/authorized
        KbdInteractiveAuthentication no
        StrictModes no
        PidFile none
        Subsystem sftp internal-sftp
        ForceCommand internal-sftp -R
        DisableForwarding yes""")
    command = [folder / "usr/sbin/sshd", "-D", "-e", "-f", folder / "conf"]
    env = own_accounts(folder, password_for(port))
    with running(folder, command, lambda: accepts(port), user=ACCOUNT, env=env):
        yield port, host_key


def fetch_minio():
    program = CACHE / MINIO.replace("=", "-") / "bin" / "minio"
    if not program.exists():
        if not shutil.which("micromamba"):
            give_up = pytest.fail if "ROWMILL_REQUIRE_SHARED" in os.environ else pytest.skip
            give_up("micromamba, which fetches the S3 server from conda-forge, is not installed")
        words = ["create", "-y", "--override-channels", "-c", "conda-forge", MINIO]
        run("micromamba", *words, "-p", program.parent.parent)
    return program


class S3:
    """Sets a server up, with the curl command."""

    def __init__(self, folder):
        self.port = free_port()
        self.url = f"https://127.0.0.1:{self.port}"
        self.certificate = make_certificate(folder)
        self.curl = ["curl", "-qsS", "--fail-with-body", "--noproxy", "*"]
        self.curl += ["--cacert", self.certificate]

    def is_ready(self):
        command = [*self.curl, f"{self.url}/minio/health/cluster"]
        return accepts(self.port) and subprocess.run(command, capture_output=True).returncode == 0

    def send(self, path, *words, service="s3"):
        if service == "s3":
            words += ("-H", "x-amz-content-sha256: UNSIGNED-PAYLOAD")
        words += ("--aws-sigv4", f"aws:amz:us-east-1:{service}", "-u", ":".join(S3_KEYS.values()))
        return run(*self.curl, *words, f"{self.url}/{path}")


@contextmanager
def minio(folder):
    command = [fetch_minio(), "server", "--quiet", "--certs-dir", folder, folder / "data"]
    s3 = S3(folder)
    env = {
        "HOME": folder,
        "MINIO_ADDRESS": f"127.0.0.1:{s3.port}",
        "MINIO_ROOT_USER": S3_KEYS["AWS_ACCESS_KEY_ID"],
        "MINIO_ROOT_PASSWORD": S3_KEYS["AWS_SECRET_ACCESS_KEY"],
        **dict.fromkeys(["MINIO_UPDATE", "MINIO_CALLHOME_ENABLE", "MINIO_BROWSER"], "off"),
    }
    with running(folder, command, s3.is_ready, env=env):
        yield s3


class Forwarder(socketserver.BaseRequestHandler):
    def handle(self):
        relay = self.server
        with socket.create_connection(("127.0.0.1", relay.target)) as far, suppress(OSError):
            for each in far, self.request:
                each.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
            while data := (ready := select.select([self.request, far], [], [])[0][0]).recv(65536):
                (self.request if ready is far else far).sendall(data)
                relay.n_bytes += len(data)
                if relay.breaks and relay.n_bytes >= relay.breaks[0]:
                    relay.breaks.pop(0)
                    relay.on_break()
                    while relay.stalls and self.request.recv(65536):
                        pass
                    return


class Relay(socketserver.ThreadingTCPServer):
    """Passes connections on to a port. It breaks or stalls one whenever the bytes that it has
    passed reach the next of `breaks`."""

    daemon_threads = True

    def __init__(self, target, *breaks, stalls=False, on_break=lambda: None):
        super().__init__(("127.0.0.1", 0), Forwarder)
        self.port, self.target, self.n_bytes = self.server_address[1], target, 0
        self.breaks, self.stalls, self.on_break = list(breaks), stalls, on_break
        threading.Thread(target=self.serve_forever, args=[0.01], daemon=True).start()

    def __exit__(self, *_):
        self.shutdown()
        self.server_close()
