"""A real boto3 client reads from a server on loopback that drops its connections."""

import random
import threading
from contextlib import closing
from http.server import BaseHTTPRequestHandler, HTTPServer

import boto3
import pytest
from botocore.config import Config

from cisift.adapters.objects import S3Objects
from cisift.pipeline.ports import NotYet

DATA = random.Random(1).randbytes(300_000)


class FlakyS3(BaseHTTPRequestHandler):
    def do_GET(self):
        server = self.server
        start = int(self.headers.get("Range", "bytes=0-")[6:-1])
        server.starts.append(start)
        if self.headers.get("If-Match", server.etag) != server.etag:
            self.send_error(412)
            return
        self.send_response(206 if start else 200)
        self.send_header("ETag", server.etag)
        self.send_header("Last-Modified", "Mon, 02 Mar 2026 10:15:04 GMT")
        self.send_header("Content-Length", str(len(DATA) - start))
        self.end_headers()
        self.wfile.write(DATA[start : start + server.bytes_per_connection])

    def log_message(self, *_):
        pass


@pytest.fixture
def server():
    with HTTPServer(("127.0.0.1", 0), FlakyS3) as server:
        server.starts, server.etag, server.bytes_per_connection = [], '"one"', 70_000
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        yield server
        server.shutdown()


def opened(server):
    client = boto3.client(
        "s3",
        endpoint_url=f"http://127.0.0.1:{server.server_port}",
        region_name="us-east-1",
        aws_access_key_id="fake",
        aws_secret_access_key="fake",
        config=Config(proxies={}),
    )
    return closing(S3Objects(client, "bucket").open_upload("bucket", "uploads/a.log", None).stream)


def read_all(stream):
    return b"".join(iter(lambda: stream.read(32_000), b""))


def test_a_broken_read_resumes_where_it_stopped(server):
    with opened(server) as stream:
        assert read_all(stream) == DATA
    assert 4 < len(server.starts) < 8
    assert server.starts == sorted(set(server.starts))


def test_it_never_goes_on_in_a_newer_version_of_the_object(server):
    with opened(server) as stream:
        server.etag = '"two"'
        with pytest.raises(NotYet, match="broke off"):
            read_all(stream)


def test_it_gives_up_where_no_byte_is_gained(server):
    server.bytes_per_connection = 0
    with opened(server) as stream, pytest.raises(NotYet, match="broke off"):
        read_all(stream)
    assert server.starts == [0, 0, 0]
