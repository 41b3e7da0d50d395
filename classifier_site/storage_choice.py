"""Which storage the environment asks for."""

from importlib.util import find_spec
from pathlib import Path
from typing import Any

from django.core.exceptions import ImproperlyConfigured
from environ import Env

from classifier_site.address import parse_address


def chosen_storage(env: Env, folder: Path) -> dict[str, Any]:
    """Give Django's entry in STORAGES: an S3 bucket if one is named, and otherwise `folder`."""
    endpoint = env.str("TRIAGEM_S3_ENDPOINT", "")
    if not (bucket := env.str("TRIAGEM_S3_BUCKET", "")):
        if endpoint:
            raise ImproperlyConfigured("TRIAGEM_S3_ENDPOINT is set, so TRIAGEM_S3_BUCKET must be set too.")
        return {"BACKEND": "core.storage.AtomicFileSystemStorage", "OPTIONS": {"location": folder}}
    if not (find_spec("storages") and find_spec("boto3")):
        raise ImproperlyConfigured(
            'TRIAGEM_S3_BUCKET needs the s3 extra. In Triagem\'s source folder, run: pip install ".[s3]"'
        )
    # Without keys, boto would look for some in files and at the cloud's metadata address.
    key, secret = env.str("AWS_ACCESS_KEY_ID", ""), env.str("AWS_SECRET_ACCESS_KEY", "")
    if not (key and secret):
        raise ImproperlyConfigured("TRIAGEM_S3_BUCKET needs AWS_ACCESS_KEY_ID and AWS_SECRET_ACCESS_KEY.")
    if not env.str("TRIAGEM_SECRET_KEY", ""):
        raise ImproperlyConfigured(
            "TRIAGEM_S3_BUCKET needs TRIAGEM_SECRET_KEY, the same on every machine. An installation in use "
            "has it in the file secret-key of its data folder. For a new one: openssl rand -hex 32"
        )
    return {
        "BACKEND": "core.s3.BucketStorage",
        "OPTIONS": {
            "bucket_name": bucket,
            "location": env.str("TRIAGEM_S3_PREFIX", "").strip("/"),
            "endpoint_url": parse_address(endpoint, "TRIAGEM_S3_ENDPOINT").origin if endpoint else None,
            "region_name": env.str("TRIAGEM_S3_REGION", "") or "us-east-1",
            "access_key": key,
            "secret_key": secret,
        },
    }
