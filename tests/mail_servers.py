"""A real IMAP server, Dovecot, on loopback."""

import grp
import imaplib
import os
import pwd
import shutil
import socket
import ssl
import subprocess
import tempfile
import time
import uuid
from contextlib import ExitStack, contextmanager, suppress
from email.message import EmailMessage
from email.policy import SMTP
from email.utils import formatdate
from mimetypes import guess_type
from pathlib import Path

from imap_tools.utils import encode_folder

from tests.support import eventually, free_port, program, running

PASSWORD = 'coração "de" pé\\1'

# Dovecot 2.3. Every user name has a mailbox, and all share one password.
CONFIGURATION = """
base_dir = {folder}/run
state_dir = {folder}/run
log_path = {folder}/log
protocols = imap
listen = 127.0.0.1
default_internal_user = {user}
default_internal_group = {group}
default_login_user = {user}
first_valid_uid = 1
ssl = yes
ssl_cert = <{folder}/server.pem
ssl_key = <{folder}/server.key
auth_mechanisms = plain {mechanisms}
auth_failure_delay = 0
mail_location = maildir:~/mail
mail_fsync = never
mail_plugins = acl
plugin {{
  acl = vfile
  acl_defaults_from_inbox = no
}}
passdb {{
  driver = passwd-file
  mechanisms = plain
  args = username_format=all {folder}/passwords
  default_fields = nodelay=y
}}
{more}
userdb {{
  driver = static
  args = uid={user} gid={group} home={folder}/home/%u
}}
service anvil {{
  chroot =
  unix_listener anvil-auth-penalty {{
    mode = 0
  }}
}}
service imap-login {{
  chroot =
  service_count = 0
  inet_listener imap {{
    port = {plain_port}
  }}
  inet_listener imaps {{
    port = {port}
  }}
}}
"""
OAUTH = """
passdb {{
  driver = oauth2
  mechanisms = xoauth2
  args = {folder}/oauth.conf
  default_fields = nodelay=y
}}
"""


def message(*attachments, subject="Documentos", sender="Corretora Exemplo <envio@example.com>"):
    """A message's bytes. Each attachment is a pair of a file's name and its bytes."""
    mail = EmailMessage(SMTP)
    mail["From"], mail["To"], mail["Subject"] = sender, "apolices@example.com", subject
    mail["Date"], mail["Message-ID"] = formatdate(), f"<{uuid.uuid4().hex}@example.com>"
    mail.set_content("Seguem os documentos.")
    for name, data in attachments:
        kind = guess_type(name)[0] or "application/octet-stream"
        mail.add_attachment(data, *kind.split("/"), filename=name)
    return mail.as_bytes()


class Account:
    """One user's mail, as that person's mail program handles it."""

    def __init__(self, server, username):
        self.server, self.username, self.password = server, username, PASSWORD
        self.maildir = server.folder / "home" / username / "mail"

    def form(self, **changes):
        """What an administrator types to add this account."""
        return {
            "method": "password",
            "username": self.username,
            "secret": self.password,
            "host": "127.0.0.1",
            "security": "tls",
            "port": self.server.port,
            "authority": self.server.authority,
            "unit": "Matriz",
            "marks_read": "on",
            **changes,
        }

    @contextmanager
    def session(self, folder="INBOX"):
        with imaplib.IMAP4("127.0.0.1", self.server.plain_port, 60) as client:
            client.authenticate("PLAIN", lambda challenge: f"\0{self.username}\0{self.password}".encode())
            client.create(encode_folder(folder))
            with suppress(client.readonly):
                client.select(encode_folder(folder))
            client.is_readonly = True
            yield client

    def deliver(self, *messages, folder="INBOX", flags=None, at=None):
        with self.session(folder) as client:
            for raw in messages:
                assert client.append(encode_folder(folder), flags, at or time.time(), raw)[0] == "OK"

    def flags(self, folder="INBOX"):
        """Each message's flags, in order."""
        with self.session(folder) as client:
            lines = filter(None, client.uid("FETCH", "1:*", "(FLAGS)")[1])
            return [{flag.decode() for flag in imaplib.ParseFlags(line)} - {"\\Recent"} for line in lines]

    def renumber(self, *, announced=True):
        """Make the server forget the inbox's UIDs, as after a move to another server."""
        uids = self.maildir / "dovecot-uidlist"
        validity = int(uids.read_text().split()[1][1:])
        uids.write_text(f"3 V{validity + 100} N1000\n" if announced else f"3 V{validity} N1\n")
        for index in self.maildir.glob("dovecot*.index*"):
            index.unlink()


class Dovecot:
    """A throwaway IMAP server. Dovecot refuses to keep mail as root, so root has it kept by nobody."""

    def __init__(self, folder, introspection=None):
        self.folder, self.port, self.plain_port = Path(folder), free_port(), free_port()
        self.executable, self._process = program("dovecot"), ExitStack()
        owner = pwd.getpwnam("nobody") if os.geteuid() == 0 else pwd.getpwuid(os.geteuid())
        self.authority = certify(self.folder)
        (self.folder / "passwords").write_text(f"all:{{PLAIN}}{PASSWORD}\n", "utf-8")
        (self.folder / "oauth.conf").write_text(
            f"introspection_mode = post\nintrospection_url = {introspection}\n"
            "username_attribute = username\nactive_attribute = active\nactive_value = true\n"
        )
        text = CONFIGURATION.format(
            folder=folder,
            port=self.port,
            plain_port=self.plain_port,
            user=owner.pw_name,
            group=grp.getgrgid(owner.pw_gid).gr_name,
            mechanisms="xoauth2" if introspection else "",
            more=OAUTH.format(folder=folder) if introspection else "",
        )
        (self.folder / "dovecot.conf").write_text(text)
        shutil.chown(folder, owner.pw_uid)

    def account(self, username=None):
        return Account(self, username or f"caixa{uuid.uuid4().hex[:8]}@example.com")

    def start(self):
        process = self._process.enter_context(
            running([self.executable, "-F", "-c", self.folder / "dovecot.conf"])
        )

        def listening():
            assert process.poll() is None, "Dovecot did not start"
            with suppress(OSError), socket.create_connection(("127.0.0.1", self.plain_port), 30) as line:
                return line.recv(4) == b"* OK"
            return False

        eventually(listening)

    def stop(self):
        self._process.close()

    def tls(self):
        """Give a TLS context with this server's certificate, for another server to use."""
        context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
        context.load_cert_chain(self.folder / "server.pem", self.folder / "server.key")
        return context


def certify(folder):
    """Make an authority and its certificate for 127.0.0.1, and return the authority's own."""

    def issue(name, *options):
        key = ["-newkey", "ec", "-pkeyopt", "ec_paramgen_curve:P-256", "-nodes", "-keyout", f"{name}.key"]
        command = ["req", "-x509", *key, "-out", f"{name}.pem", "-subj", f"/CN={name}", *options]
        subprocess.run([program("openssl"), *command], cwd=folder, check=True, capture_output=True)

    issue("authority", "-addext", "keyUsage=keyCertSign")
    extensions = ["-addext", "subjectAltName=IP:127.0.0.1", "-addext", "basicConstraints=CA:FALSE"]
    issue("server", "-CA", "authority.pem", "-CAkey", "authority.key", *extensions)
    return (folder / "authority.pem").read_text()


@contextmanager
def imap_server(introspection=None):
    """Run a Dovecot. Given the address at which a provider checks tokens, it also takes XOAUTH2."""
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as folder:
        server = Dovecot(folder, introspection)
        try:
            server.start()
            yield server
        finally:
            server.stop()
