"""fsspec's SFTP takes any host key. This takes only a known one."""

import os

import paramiko
from fsspec.implementations.sftp import SFTPFileSystem

KNOWN_HOSTS = "CROSSFOOT_SFTP_KNOWN_HOSTS"


class KnownHost(SFTPFileSystem):
    def _connect(self) -> None:
        self.client = paramiko.SSHClient()
        self.client.load_system_host_keys(os.environ.get(KNOWN_HOSTS))
        self.client.set_missing_host_key_policy(_Refuse())
        self.client.connect(self.host, **self.ssh_kwargs)
        self.ftp = self.client.open_sftp()
        if channel := self.ftp.get_channel():
            channel.settimeout(self.ssh_kwargs["timeout"])


class _Refuse(paramiko.MissingHostKeyPolicy):
    def missing_host_key(self, client: paramiko.SSHClient, hostname: str, key: paramiko.PKey) -> None:
        raise ConnectionError(
            f"its host key, {key.fingerprint}, is not known. Confirm that with the sender, and add the key to "
            f"~/.ssh/known_hosts or to the file that {KNOWN_HOSTS} names"
        )
