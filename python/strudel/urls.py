"""Files that are named by URL, through fsspec."""

import re
from collections.abc import Iterator
from contextlib import contextmanager
from typing import IO, Any, TypeGuard
from urllib.parse import unquote

from strudel.errors import InputError, OptionError, StrudelError


def is_url(name: object) -> TypeGuard[str]:
    return isinstance(name, str) and re.match(r"(\w+::)*[a-z][a-z0-9+]+://", name) is not None


def shown(name: object) -> str:
    """A name for messages and models: a URL loses its password and its query, which may be a signature."""
    return re.sub(r"(?<=://)[^/\s]*@|(?<=\S)\?\w[\w.-]*=\S*", "", str(name)) if "://" in str(name) else str(name)


def filesystem(url: str) -> tuple[Any, str]:
    """The file system of a URL or a path, and the path in it."""
    try:
        from fsspec.core import url_to_fs
    except ImportError:
        raise OptionError(f"{shown(url)}: URLs need fsspec; pip install 'strudel-semantics[dask]'") from None
    with failing(OptionError, url, "cannot be opened"):
        system, path = url_to_fs(url)
    return system, path


@contextmanager
def failing(kind: type[StrudelError], url: str, what: str) -> Iterator[None]:
    """Each file system has exceptions of its own. Any of them becomes one line."""
    try:
        yield
    except StrudelError:
        raise
    except Exception as error:
        cause = "no such file" if isinstance(error, FileNotFoundError) else shown(error).partition("\n")[0]
        message = f"{shown(url)}: {what} ({cause or type(error).__name__}); check the URL and your access to it"
        raise kind(message) from error


class Download:
    """A remote file that is opened at the first read and closed after the last."""

    def __init__(self, url: str, size: int | None, version: str) -> None:
        self.url, self.size = url, size
        self.version = version
        """Changes when the file does. It is empty if the server does not tell."""
        self._file: IO[bytes] | None = None

    def read(self, size: int = -1) -> bytes:
        with failing(InputError, self.url, "cannot be read"):
            if self._file is None:
                system, path = filesystem(self.url)
                # Over HTTP, a block size of 0 asks for one stream, which needs no support for ranges.
                self._file = system.open(path, "rb", block_size=0 if path.startswith("http") else None)
            if not (chunk := self._file.read(size)):
                self._file.close()
            return chunk


def find_remote(url: str) -> list[Download]:
    """The files that a URL names: itself, or those in its folder, or those that match its `*`."""
    system, path = filesystem(url)
    with failing(InputError, url, "cannot be read"):
        if "*" in path:
            found = system.glob(path, detail=True)
        elif (facts := system.info(path))["type"] == "directory":
            found = system.find(path, detail=True)
        else:
            return [Download(url, facts["size"], _version(facts))]
    root = path[: path.rfind("/", 0, path.index("*")) + 1] if "*" in path else path.rstrip("/") + "/"
    # The URL's start holds what the listed paths lack, such as a host and a user.
    own, *chain = re.split(r"(::\w+://.*)", url[url.index("://") :], maxsplit=1)
    own = url[: url.index("://")] + own
    start = own[: own.rfind("/", 0, own.index("*")) + 1] if "*" in path else own.removesuffix("/") + "/"
    names = {name: name.lstrip("/").removeprefix(root.lstrip("/")) for name in sorted(found)}
    files = [name for name, rest in names.items() if found[name]["type"] == "file" and "/." not in "/" + unquote(rest)]
    if not files:
        raise InputError(f"{shown(url)}: no files are there; check the URL")
    return [
        Download(start + names[name] + "".join(chain), found[name].get("size"), _version(found[name])) for name in files
    ]


def _version(facts: dict[str, Any]) -> str:
    telling = ("etag", "generation", "lastmodified", "last_modified", "last-modified", "mtime", "modify", "created")
    return " ".join(sorted(str(value) for name, value in facts.items() if name.lower() in telling and value))
