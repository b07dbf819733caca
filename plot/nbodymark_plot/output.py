"""Writes figures and pages: each file whole or not at all, and never over something else."""

import io
import os
import secrets
import shutil
from pathlib import Path

from matplotlib.backends.backend_pdf import PdfPages
from matplotlib.figure import Figure

from .report import refusal

PAGE_MARK = b"<title>nbodymark report</title>"
CREATOR = "nbodymark-plot"  # in the metadata of every image and PDF
PLOT_BEGINNINGS = (b"\x89PNG", b"%PDF", b"<?xml")


def require_replaceable(path: Path) -> None:
    if not path.exists():
        return
    if not path.is_file():
        raise refusal(f"cannot write {path}: it is not a plain file")
    if not os.access(path, os.W_OK):
        raise refusal(f"cannot write {path}: Permission denied")
    old = path.read_bytes()
    if path.suffix.lower() == ".html":
        kind, is_own = "a page of nbodymark-plot", PAGE_MARK in old
    else:
        kind, is_own = (
            f"a plot of {CREATOR}",
            old.startswith(PLOT_BEGINNINGS) and CREATOR.encode() in old,
        )
    if old and not is_own:
        raise refusal(f"--output would overwrite {path}, which is not {kind}; name another file")


def replace_file(path: Path, content: bytes) -> None:
    target = path.resolve()
    draft = target.with_name(f"{target.name}.{secrets.token_hex(4)}.part")
    try:
        with draft.open("xb") as stream:
            if target.exists():
                shutil.copymode(target, draft)
            stream.write(content)
            stream.flush()
            os.fsync(stream.fileno())
        draft.replace(target)
    except OSError as error:
        raise OSError(f"cannot write {path}: {error.strerror}") from error
    finally:
        draft.unlink(missing_ok=True)


def write_files(contents: dict[Path, bytes]) -> list[Path]:
    for path in contents:
        require_replaceable(path)
    for path, content in contents.items():
        replace_file(path, content)
    return list(contents)


def rendered(figures: dict[str, Figure], output: Path) -> dict[Path, bytes]:
    """One PDF with a page for each figure, or an image for each."""
    suffix = output.suffix.lower()
    if suffix == ".pdf":
        document = io.BytesIO()
        with PdfPages(document, metadata={"Creator": CREATOR}) as pages:
            for figure in figures.values():
                pages.savefig(figure)
        return {output: document.getvalue()}
    paths = [output, *(output.with_stem(f"{output.stem}-{name}") for name in list(figures)[1:])]
    contents = {}
    for path, figure in zip(paths, figures.values(), strict=True):
        image = io.BytesIO()
        figure.savefig(image, format=suffix[1:], metadata={"Creator": CREATOR})
        contents[path] = image.getvalue()
    return contents
