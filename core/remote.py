"""Arrow's file systems behind universal-pathlib, and S3's conditional write."""

import re
from collections.abc import Callable
from typing import Any
from urllib.parse import parse_qsl, quote, unquote, urlsplit

import fsspec
import pyarrow as pa
from fsspec.implementations.arrow import ArrowFSWrapper
from pyarrow.fs import FileSystem
from upath import UPath
from upath.registry import register_implementation

from setphrase.core.errors import SetphraseError, without_credentials

# A protocol of our own, so that a program's other uses of s3:// stay with s3fs.
_PROTOCOL = "setphrase"


class _ArrowFileSystem(ArrowFSWrapper):  # type: ignore[misc]
    protocol, root_marker = _PROTOCOL, ""

    def __init__(self, uri: str) -> None:
        try:
            system, self.root = FileSystem.from_uri(uri)
        except (pa.ArrowException, OSError) as error:
            raise SetphraseError(f"Can't open {uri}: {error}") from None
        super().__init__(pa.fs.SubTreeFileSystem(self.root, system))
        self.region = getattr(system, "region", None)

    @classmethod
    def _strip_protocol(cls, path: str) -> str:
        return path.removeprefix(f"{_PROTOCOL}://").strip("/")

    @classmethod
    def _parent(cls, path: str) -> str:
        return cls._strip_protocol(path).rpartition("/")[0]


class RemotePath(UPath):
    """It prints as its URI, without the credentials and options."""

    @classmethod
    def of(cls, scheme: str, credentials: str, path: str, options: str) -> "RemotePath":
        host, _, rest = path.partition("/")
        login = ":".join(quote(unquote(part), "") for part in credentials[:-1].split(":", 1))
        uri = f"{scheme}://{login}{credentials[-1:]}{quote(host, ':')}/{options}"
        return cls(f"{_PROTOCOL}://{rest}", uri=uri)

    def list_files(self) -> dict[str, pa.fs.FileInfo]:
        """Those at any depth, by their paths from here, in one listing."""
        root = self.path.strip("/")
        found = self.fs.fs.get_file_info(pa.fs.FileSelector(root, True, True))
        return {i.path.removeprefix(root).lstrip("/"): i for i in found if i.is_file}

    def __str__(self) -> str:
        root = without_credentials(self.storage_options["uri"])
        return f"{unquote(root)}{self.path.strip('/')}"


class ConditionalFile:
    """An S3 object that is replaced only if nobody else has written it since we last did."""

    def __init__(self, file: RemotePath) -> None:
        import botocore.session
        from botocore.config import Config

        uri = urlsplit(file.storage_options["uri"])
        options = dict(parse_qsl(uri.query))
        endpoint = options.get("endpoint_override")
        if endpoint and "://" not in endpoint:
            endpoint = f"{options.get('scheme', 'https')}://{endpoint}"
        # It finds credentials wherever Arrow's client does, profiles included.
        self._client = botocore.session.get_session().create_client(
            "s3",
            file.fs.region or None,
            endpoint_url=endpoint,
            verify=options.get("tls_ca_file_path"),
            aws_access_key_id=unquote(uri.username or "") or options.get("access_key"),
            aws_secret_access_key=unquote(uri.password or "") or options.get("secret_key"),
            config=Config(request_checksum_calculation="when_required"),
        )
        self._key = {"Bucket": uri.netloc.rpartition("@")[2], "Key": file.path.strip("/")}
        self._condition = {"IfNoneMatch": "*"}
        if file.exists():
            self._request(self._client.head_object)

    def replace(self, content: bytes) -> bool:
        """False if the object has changed."""
        return self._request(self._client.put_object, Body=content, **self._condition)

    def _request(self, method: Callable[..., Any], **arguments: Any) -> bool:
        from botocore.exceptions import BotoCoreError, ClientError

        try:
            self._condition = {"IfMatch": method(**self._key, **arguments)["ETag"]}
        except (BotoCoreError, ClientError) as error:
            if re.search("PreconditionFailed|ConditionalRequestConflict", str(error)):
                return False
            raise OSError(str(error)) from None
        return True


fsspec.register_implementation(_PROTOCOL, _ArrowFileSystem)
register_implementation(_PROTOCOL, RemotePath)
