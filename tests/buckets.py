"""A real S3 server, MinIO, on loopback."""

import secrets
import subprocess
from contextlib import contextmanager
from dataclasses import dataclass
from typing import Any

import boto3
from botocore.config import Config
from botocore.exceptions import BotoCoreError, ClientError

from tests.support import eventually, free_port, program, running

BUCKET = "triagem"


@dataclass
class Bucket:
    variables: dict  # What an installation needs in order to use it.
    client: Any
    process: subprocess.Popen

    def names(self):
        pages = self.client.get_paginator("list_objects_v2").paginate(Bucket=BUCKET)
        return {entry["Key"] for page in pages for entry in page.get("Contents", ())}


def s3_variables(endpoint, secret):
    return {
        "TRIAGEM_S3_BUCKET": BUCKET,
        "TRIAGEM_S3_ENDPOINT": endpoint,
        "TRIAGEM_SECRET_KEY": secrets.token_hex(32),
        "AWS_ACCESS_KEY_ID": "tests",
        "AWS_SECRET_ACCESS_KEY": secret,
        "AWS_EC2_METADATA_DISABLED": "true",
        "no_proxy": "127.0.0.1",
    }


@contextmanager
def s3_server(folder):
    address, secret = f"127.0.0.1:{free_port()}", secrets.token_hex(16)
    command = [program("minio"), "server", "--quiet", "--address", address, folder / "minio"]
    env = {
        "HOME": str(folder),
        "MINIO_ROOT_USER": "tests",
        "MINIO_ROOT_PASSWORD": secret,
        "MINIO_BROWSER": "off",
        "MINIO_UPDATE": "off",
        "MINIO_CALLHOME_ENABLE": "off",
    }
    client = boto3.client(
        "s3",
        endpoint_url=f"http://{address}",
        region_name="us-east-1",
        aws_access_key_id="tests",
        aws_secret_access_key=secret,
        config=Config(retries={"total_max_attempts": 1}, proxies={}),
    )

    def made():
        assert process.poll() is None, "MinIO has ended"
        try:
            return client.create_bucket(Bucket=BUCKET)
        except (BotoCoreError, ClientError):
            return None

    with running(command, env=env, stdout=subprocess.DEVNULL) as process:
        eventually(made)
        yield Bucket(s3_variables(f"http://{address}", secret), client, process)
