"""Inboxes on a real OpenSSH server and on an S3 endpoint, both started here on loopback."""

import getpass
import os
import shutil
import signal
import socket
import subprocess
import sys
from contextlib import suppress
from pathlib import Path

import pytest

from harness import dataset
from servers import HOST, free_port, running, wait_for


def is_listening(port):
    with socket.socket() as probe:
        return probe.connect_ex((HOST, port)) == 0


def declare(box, inbox):
    box.feed("fees", dataset("fees", ["id"]), inbox=inbox, settle_seconds=0, ignore=["*.pdf"])
    box.current("fees", "fees")


def everything_written(box):
    return b"".join(path.read_bytes() for path in box.root.rglob("*") if path.is_file())


@pytest.fixture
def sshd(tmp_path):
    folder, port = tmp_path / "sshd", free_port()
    folder.mkdir()
    for name in ("host", "other", "user"):
        subprocess.run(["ssh-keygen", "-q", "-t", "ed25519", "-N", "", "-f", folder / name], check=True)
    with suppress(PermissionError):
        Path("/run/sshd").mkdir(exist_ok=True)
    settings = [f"ListenAddress {HOST}:{port}", f"HostKey {folder}/host", f"AuthorizedKeysFile {folder}/user.pub"]
    settings += ["StrictModes no", "PidFile none", "PasswordAuthentication no", "Subsystem sftp internal-sftp -R"]
    (folder / "config").write_text("\n".join(settings))
    command = [shutil.which("sshd") or "/usr/sbin/sshd", "-D", "-e", "-f", folder / "config"]
    with running(command, folder / "server.log", signal.SIGTERM) as server:
        wait_for(lambda: is_listening(port), [server], folder)
        yield folder, port


def test_sftp_takes_files_only_from_a_known_host(sandbox, sshd, tmp_path):
    (folder, port), out = sshd, tmp_path / "out"
    (out / "2026").mkdir(parents=True)
    (out / "2026/fees_2026-09-14.csv").write_text("id\na\n")
    declare(sandbox, f"sftp://{getpass.getuser()}@{HOST}:{port}{out}")
    known = folder / "known_hosts"
    sandbox.env = {"CROSSFOOT_FEES_SFTP_KEY": str(folder / "user"), "CROSSFOOT_SFTP_KNOWN_HOSTS": str(known)}
    sandbox.env |= {"HOME": str(folder), "SSH_AUTH_SOCK": ""}
    for key, words in (("", "is not known"), ((folder / "other.pub").read_text(), "does not match")):
        known.write_text(key and f"[{HOST}]:{port} {key}")
        assert words in sandbox.blocked(3).messages("FILE_MISSING")
    known.write_text(f"[{HOST}]:{port} {(folder / 'host.pub').read_text()}")
    assert sandbox.publish().ok().json["rows_added"] == 1
    wrong = {"CROSSFOOT_FEES_SFTP_KEY": str(folder / "other"), "CROSSFOOT_FEES_SFTP_PASSWORD": "wr0ng-h0rse"}
    refused = sandbox.blocked(3, env=wrong)
    assert b"h0rse" not in everything_written(sandbox) + (refused.out + refused.err).encode()


@pytest.fixture
def s3(tmp_path):
    import boto3

    port = free_port()
    env = {"AWS_ENDPOINT_URL": f"http://{HOST}:{port}", "AWS_DEFAULT_REGION": "us-east-1"}
    env |= {
        "AWS_ACCESS_KEY_ID": "made-up",
        "AWS_SECRET_ACCESS_KEY": "s3cret-h0rse",
        "AWS_EC2_METADATA_DISABLED": "true",
    }
    command = [sys.executable, "-m", "moto.server", "-H", HOST, "-p", str(port)]
    with running(command, tmp_path / "s3.log", signal.SIGTERM, env=os.environ | env) as server:
        wait_for(lambda: is_listening(port), [server], tmp_path)
        login = {"aws_access_key_id": "made-up", "aws_secret_access_key": "made-up", "region_name": "us-east-1"}
        yield env, boto3.client("s3", endpoint_url=env["AWS_ENDPOINT_URL"], **login)


def test_s3_is_listed_page_by_page_and_no_file_is_fetched_twice(sandbox, s3, tmp_path):
    sandbox.env, client = s3
    declare(sandbox, "s3://books/in")
    assert "s3://books/in cannot be read" in sandbox.blocked(3).messages("FILE_MISSING")
    client.create_bucket(Bucket="books")
    assert sandbox.publish().ok().json["deliveries"] == []
    # A page has a thousand names.
    for name in (*(f"advice_{n}.pdf" for n in range(1001)), "fees_2026-09-14.csv"):
        client.put_object(Bucket="books", Key=f"in/{name}", Body=b"id\na\n")
    assert sandbox.publish().ok().json["rows_added"] == 1
    shutil.rmtree(sandbox.root / "deliveries/fees")
    assert sandbox.publish().ok().json["deliveries"] == []
    assert (tmp_path / "s3.log").read_text().count("GET /books/in/fees") == 1
    assert b"h0rse" not in everything_written(sandbox)
