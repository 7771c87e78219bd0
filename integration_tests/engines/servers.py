"""Throwaway PostgreSQL and Trino servers on loopback. Each gives the environment that profiles.yml reads."""

import json
import os
import platform
import secrets
import shutil
import signal
import socket
import subprocess
import tempfile
import time
from contextlib import ExitStack, contextmanager
from pathlib import Path

HOST = "127.0.0.1"
CACHE = Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache") / "crossfoot"
TRINO_VERSION = "434"
START_SECONDS = 300
STATISTICS = ("table-statistics-enabled", "extended-statistics.enabled")


def free_port():
    with socket.socket() as probe:
        probe.bind((HOST, 0))
        return probe.getsockname()[1]


def wait_for(ready, processes, folder):
    deadline = time.monotonic() + START_SECONDS
    while not ready():
        if time.monotonic() > deadline or any(process.poll() is not None for process in processes):
            logs = "\n".join(log.read_text()[-3000:] for log in folder.glob("*.log"))
            raise RuntimeError(f"the server did not start:\n{logs}")
        time.sleep(0.3)


@contextmanager
def running(command, log, stop, **options):
    with log.open("w") as output:
        process = subprocess.Popen(command, stdout=output, stderr=subprocess.STDOUT, cwd=log.parent, **options)
    try:
        yield process
    finally:
        process.send_signal(stop)
        process.wait()


def postgres_programs():
    found = shutil.which("initdb") or max(Path("/usr/lib/postgresql").glob("*/bin/initdb"), default=None)
    if not found:
        raise RuntimeError("PostgreSQL's initdb is not installed; on Debian, apt-get install postgresql")
    return Path(found).resolve().parent


@contextmanager
def postgres():
    programs, port, password = postgres_programs(), free_port(), secrets.token_hex(12)
    # PostgreSQL refuses to run as root.
    user = {"user": "postgres", "group": "postgres", "extra_groups": []} if os.geteuid() == 0 else {}
    with tempfile.TemporaryDirectory(prefix="crossfoot-postgres-") as name:
        folder = Path(name)
        (folder / "password").write_text(password)
        for path in (folder, folder / "password") if user else ():
            shutil.chown(path, "postgres")
        options = ["--username=admin", "--pwfile=password", "--auth=scram-sha-256", "--encoding=UTF8", "--no-locale"]
        subprocess.run(
            [programs / "initdb", "--no-sync", *options, "data"], cwd=folder, check=True, capture_output=True, **user
        )
        # The zone and the date style are unusual, so that nothing passes by relying on them.
        settings = [f"listen_addresses={HOST}", f"port={port}", "unix_socket_directories=", "fsync=off"]
        settings += ["timezone=America/Los_Angeles", "datestyle=SQL,DMY"]
        command = [programs / "postgres", "-D", "data", *(f"--{setting}" for setting in settings)]
        with running(command, folder / "server.log", signal.SIGINT, **user) as server:
            probe = [programs / "pg_isready", "--quiet", "--host", HOST, "--port", str(port)]
            wait_for(lambda: subprocess.run(probe, check=False).returncode == 0, [server], folder)
            yield {
                "CROSSFOOT_HOST": HOST,
                "CROSSFOOT_PORT": str(port),
                "CROSSFOOT_USER": "admin",
                "DBT_ENV_SECRET_CROSSFOOT_PASSWORD": password,
                "CROSSFOOT_DATABASE": "postgres",
            }


@contextmanager
def pgbouncer(server):
    """A pooler in session mode, with its default settings, in front of that PostgreSQL."""
    program, port = shutil.which("pgbouncer", path=f"{os.environ['PATH']}:/usr/sbin"), free_port()
    if not program:
        raise RuntimeError("PgBouncer is not installed; on Debian, apt-get install pgbouncer")
    user = {"user": "postgres", "group": "postgres", "extra_groups": []} if os.geteuid() == 0 else {}
    with tempfile.TemporaryDirectory(prefix="crossfoot-pgbouncer-") as name:
        folder = Path(name)
        folder.chmod(0o755)
        (folder / "users").write_text(f'"admin" "{server["DBT_ENV_SECRET_CROSSFOOT_PASSWORD"]}"\n')
        (folder / "pool.ini").write_text(
            f"[databases]\n* = host={HOST} port={server['CROSSFOOT_PORT']}\n[pgbouncer]\npool_mode = session\n"
            f"listen_addr = {HOST}\nlisten_port = {port}\nunix_socket_dir =\n"
            "auth_type = scram-sha-256\nauth_file = users\n"
        )
        # Its gentler signals differ by version, and it has nothing to save.
        with running([program, "pool.ini"], folder / "pool.log", signal.SIGKILL, **user) as pooler:
            wait_for(lambda: "listening on" in (folder / "pool.log").read_text(), [pooler], folder)
            yield server | {"CROSSFOOT_PORT": str(port)}


def installed_trino():
    """TRINO_HOME, or conda-forge's build, fetched once."""
    if given := os.environ.get("TRINO_HOME"):
        return Path(given)
    prefix = CACHE / f"trino-{TRINO_VERSION}"
    if not (prefix / "complete").exists():
        if not shutil.which("micromamba"):
            raise RuntimeError("install micromamba, or set TRINO_HOME to an unpacked Trino server")
        search = ["micromamba", "search", "--json", "--channel", "conda-forge", f"trino-server={TRINO_VERSION}"]
        packages = json.loads(subprocess.run(search, check=True, capture_output=True).stdout)["result"]["pkgs"]
        url = next(package["url"] for package in packages if package["version"] == TRINO_VERSION)
        shutil.rmtree(prefix, ignore_errors=True)
        # By its address, the package comes without conda's JDK, which Arm lacks.
        subprocess.run(["micromamba", "create", "--yes", "--quiet", "--prefix", prefix, url], check=True)
        (prefix / "complete").touch()
    return prefix / "opt" / "trino-server"


def java():
    """Debian's Java 17 if there is one for this processor, since the default may be too new for this Trino."""
    processor = {"x86_64": "amd64", "aarch64": "arm64"}.get(platform.machine())
    debian = Path(f"/usr/lib/jvm/java-17-openjdk-{processor}/bin/java")
    return debian if debian.exists() and "TRINO_HOME" not in os.environ else "java"


def write_properties(path, properties):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text("".join(f"{name}={value}\n" for name, value in properties.items()))


def workers_are_up(port):
    import trino

    try:
        with trino.dbapi.connect(host=HOST, port=port, user="admin", max_attempts=1) as connection:
            nodes = connection.cursor().execute("select count(*) from system.runtime.nodes where state = 'active'")
            return nodes.fetchall() == [[2]]
    except (trino.exceptions.Error, trino.exceptions.HttpError):
        return False


@contextmanager
def trino(worker_gigabytes=3, short_queries=True):
    """A coordinator that does no work itself, and a worker."""
    home, port = installed_trino(), free_port()
    with tempfile.TemporaryDirectory(prefix="crossfoot-trino-") as name, ExitStack() as stack:
        folder = Path(name)
        for part in ("plugin", "staging", "iceberg", "hive"):
            (folder / part).mkdir()
        for plugin in ("iceberg", "hive"):
            (folder / "plugin" / plugin).symlink_to(home / "plugin" / plugin)
        catalogs = {
            "iceberg": {"iceberg.catalog.type": "TESTING_FILE_METASTORE"},
            "hive": {"hive.metastore": "file", "hive.security": "allow-all"},
        }
        if short_queries:
            catalogs["iceberg"] |= {f"iceberg.{name}": "false" for name in STATISTICS}
        for catalog, properties in catalogs.items():
            shared = {"connector.name": catalog, "hive.metastore.catalog.dir": (folder / catalog).as_uri()}
            write_properties(folder / "catalog" / f"{catalog}.properties", shared | properties)
        nodes = {
            "coordinator": (3, {"http-server.http.port": port, "node-scheduler.include-coordinator": "false"}),
            "worker": (worker_gigabytes, {"http-server.http.port": free_port(), "coordinator": "false"}),
        }
        processes = []
        for node, (gigabytes, properties) in nodes.items():
            shared = {
                "node.environment": "test",
                "node.id": node,
                "node.bind-ip": HOST,
                "node.internal-address": HOST,
                "discovery.uri": f"http://{HOST}:{port}",
                "plugin.dir": folder / "plugin",
                "catalog.config-dir": folder / "catalog",
                "http-server.log.enabled": "false",
                "query.max-memory-per-node": f"{gigabytes * 650}MB",
                "query.max-history": 20,
                "query.min-expire-age": "30s",
            }
            if short_queries:
                shared |= {"task.concurrency": 1, "optimizer.join-reordering-strategy": "NONE"}
            write_properties(folder / f"{node}.properties", shared | properties)
            command = [java(), f"-Xmx{gigabytes}G", "-XX:+ExitOnOutOfMemoryError", "-XX:ReservedCodeCacheSize=512M"]
            # The optimising compiler costs more than it saves on thousands of tiny queries.
            command += ["-XX:TieredStopAtLevel=1", "-XX:+UseSerialGC", "-Xms1G"] * short_queries
            command += ["-Djdk.attach.allowAttachSelf=true", f"-Dconfig={node}.properties"]
            command += ["-cp", f"{home}/lib/*", "io.trino.server.TrinoServer"]
            processes.append(stack.enter_context(running(command, folder / f"{node}.log", signal.SIGKILL)))
        wait_for(lambda: workers_are_up(port), processes, folder)
        yield {
            "CROSSFOOT_HOST": HOST,
            "CROSSFOOT_PORT": str(port),
            "CROSSFOOT_USER": "admin",
            "CROSSFOOT_DATABASE": "iceberg",
            "CROSSFOOT_TRINO_METHOD": "none",
            "CROSSFOOT_STAGING_DIR": str(folder / "staging"),
        }
