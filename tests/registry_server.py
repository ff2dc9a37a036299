"""A schema registry on loopback, with the routes and errors that Confluent documents, and
schema-repo's two routes under /repo.

    with Registry() as registry:
        number = registry.register("orders-value", schema)
        message = confluent(number, datum)      # decode it with registry.url
"""

import json
import ssl
import struct
import threading
import uuid
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import parse_qs, unquote, urlsplit

MEDIA_TYPE = "application/vnd.schemaregistry.v1+json"


def confluent(number, datum=b""):
    """A message, or with no datum a header's value, in version 0; for a UUID, in version 1."""
    if isinstance(number, uuid.UUID):
        return b"\1" + number.bytes + datum
    return struct.pack(">bi", 0, number) + datum


def guid_of(number):
    return uuid.uuid5(uuid.NAMESPACE_OID, str(number))


def failure(code, message):
    """An error code is its HTTP status, with or without two more digits."""
    return int(str(code)[:3]), {"error_code": code, "message": message}


class Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        registry = self.server.registry
        if registry.hides_subjects and urlsplit(self.path).path.endswith("/subjects"):
            self.send_error(404)
            return
        registry.requests.append(self.path)
        registry.headers.append(self.headers)
        status, body = registry.answer(self.path, self.headers)
        if status is None:
            registry.is_closing.wait()
            return
        data = (body if isinstance(body, str) else json.dumps(body)).encode()
        self.send_response(status)
        self.send_header("Content-Type", "text/plain" if isinstance(body, str) else MEDIA_TYPE)
        self.send_header("Content-Length", str(len(data)))
        self.end_headers()
        self.wfile.write(data)

    def log_message(self, *_):
        pass


class Registry:
    """`requests` and `headers` list what was asked. `authorization` is a header that it may demand.
    The next requests get the (status, body) pairs of `script`; a status of None never answers.
    `tls` is the files of a certificate and its key."""

    def __init__(self, tls=None):
        self.schemas = {}
        self.subjects = {}
        self.deleted = set()
        self.requests = []
        self.headers = []
        # As one that lacks the route from an id to its subjects. Such requests are not listed.
        self.hides_subjects = False
        self.script = []
        self.authorization = None
        self.is_closing = threading.Event()
        self.server = ThreadingHTTPServer(("127.0.0.1", 0), Handler)
        self.server.registry = self
        if tls:
            context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
            context.load_cert_chain(*tls)
            self.server.socket = context.wrap_socket(self.server.socket, server_side=True)
        self.url = f"{'https' if tls else 'http'}://127.0.0.1:{self.server.server_port}"

    def __enter__(self):
        threading.Thread(target=self.server.serve_forever, args=(0.01,), daemon=True).start()
        return self

    def __exit__(self, *_):
        self.is_closing.set()
        self.server.shutdown()
        self.server.server_close()

    def register(self, subject, schema, references=(), number=None, **members):
        """Adds a version and returns its id. A reference is (name, subject, version)."""
        number = max(self.schemas, default=0) + 1 if number is None else number
        entry = {"schema": json.dumps(schema), "guid": str(guid_of(number)), **members}
        if references:
            keys = ("name", "subject", "version")
            entry["references"] = [dict(zip(keys, each, strict=True)) for each in references]
        self.schemas[number] = entry
        self.subjects.setdefault(subject, []).append(number)
        return number

    def answer(self, target, headers):
        if self.script:
            return self.script.pop(0)
        if self.authorization and headers["Authorization"] != self.authorization:
            return failure(401, "Unauthorized")
        url = urlsplit(target)
        match [unquote(part) for part in url.path.split("/")[1:]]:
            case ["schemas", "ids", number]:
                return self.find(each for key, each in self.schemas.items() if str(key) == number)
            case ["schemas", "guids", guid]:
                return self.find(each for each in self.schemas.values() if each["guid"] == guid)
            case ["schemas", "ids", number, "subjects"]:
                return 200, [name for name, ids in self.subjects.items() if int(number) in ids]
            case ["subjects", subject, "versions"] if subject in self.subjects:
                return 200, list(range(1, len(self.subjects[subject]) + 1))
            case ["subjects", subject, "versions"]:
                return failure(40401, f"Subject '{subject}' not found.")
            case ["subjects", subject, "versions", version]:
                return self.get_version(subject, version, parse_qs(url.query).get("deleted"))
            case ["repo", subject] if subject in self.subjects:
                return 200, subject
            case ["repo", subject, "id", number] if int(number) in self.subjects.get(subject, ()):
                return 200, self.schemas[int(number)]["schema"]
            case ["repo", *_]:
                return 404, "Not Found"
        return failure(404, "HTTP 404 Not Found")

    def find(self, entries):
        entry = next(entries, None)
        return (200, entry) if entry else failure(40403, "Schema not found")

    def get_version(self, subject, version, deleted):
        numbers = self.subjects.get(subject)
        if not numbers or (subject in self.deleted and deleted != ["true"]):
            return failure(40401, f"Subject '{subject}' not found.")
        index = len(numbers) if version in ("latest", "-1") else int(version)
        if not 1 <= index <= len(numbers):
            return failure(40402 if index > 0 else 42202, f"Version {version} not found.")
        number = numbers[index - 1]
        return 200, {"subject": subject, "version": index, "id": number, **self.schemas[number]}
