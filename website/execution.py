"""Run lessons as notebooks, and keep their outputs until their code or the library changes."""

import hashlib
import json
import os
import re
import sys
import tempfile
from concurrent.futures import ProcessPoolExecutor
from importlib.metadata import version
from itertools import repeat
from pathlib import Path

import nbformat
import pooch
from book import ROOT
from jupyter_client import AsyncKernelManager
from jupyter_client.kernelspec import KernelSpecManager
from nbclient import NotebookClient
from nbclient.exceptions import CellExecutionError
from nbformat import NotebookNode

from scratchmle import course
from scratchmle.course.notebooks import notebook_of

KERNEL_OPTIONS = [
    "--InlineBackend.figure_formats=retina",
    "--InteractiveShell.ast_node_interactivity=none",  # show only what a script would
    "--InteractiveShell.colors=nocolor",
    "--HistoryManager.enabled=False",
    "--log-level=ERROR",
]
NO_DATA = "no-data"  # a cell's tag


def data_folder() -> Path:
    """Where lesson 6 keeps its download. Told of a folder, it never uses the network."""
    return Path(
        os.environ.get("SCRATCHMLE_DATA") or pooch.os_cache("scratchmle")
    ).resolve()


def fingerprint() -> str:
    """Of what every output depends on: the library, its packages and the data."""
    packages = "numpy", "scipy", "matplotlib", "pandas", "cython"
    digest = hashlib.sha256(
        repr([sys.version, KERNEL_OPTIONS, *map(version, packages)]).encode()
    )
    paths = [
        *ROOT.glob("scratchmle/**/*"),
        *ROOT.glob("tutorials/data/*"),
    ]
    for path in sorted(paths):
        if path.suffix in {".py", ".pyx", ".pxi", ".h", ".csv"}:
            digest.update(path.read_bytes())
    return digest.hexdigest()


def helpers_of(code: str) -> list[bytes]:
    """The files beside the lessons, such as course.py, that some code imports."""
    names = re.findall(r"^(?:from|import) (\w+)", code, re.MULTILINE)
    paths = [ROOT / "tutorials" / f"{name}.py" for name in names]
    return [path.read_bytes() for path in paths if path.is_file()]


def lacks_data(cell: NotebookNode) -> bool:
    is_here = (data_folder() / "fp.dta").is_file()
    return "course.billionaires(" in cell.source and not is_here


def outputs_of(sources: list[str], script: Path) -> list[list[NotebookNode]]:
    """Run the cells in a fresh copy of the course, as a learner would."""
    notebook = nbformat.v4.new_notebook(
        cells=list(map(nbformat.v4.new_code_cell, sources))
    )
    environment = os.environ | {
        "MPLBACKEND": "module://matplotlib_inline.backend_inline",
        "SCRATCHMLE_DATA": str(data_folder()),
    }
    # With no folders to search, the only kernel is this Python's own.
    manager = AsyncKernelManager(kernel_spec_manager=KernelSpecManager(kernel_dirs=[]))
    client = NotebookClient(
        notebook, manager, extra_arguments=KERNEL_OPTIONS, coalesce_streams=True
    )
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as folder:
        course.write(folder)
        place = Path(folder, script.parent.relative_to("tutorials"))
        client.execute(cwd=place, env=environment, cleanup_kc=True)
    return [cell.outputs for cell in notebook.cells]


def execute(script: Path, cache: Path, library: str) -> NotebookNode | str:
    """The script's notebook with its outputs, or else what went wrong."""
    notebook = nbformat.reads(notebook_of((ROOT / script).read_text("utf-8")), 4)
    cells = [cell for cell in notebook.cells if cell.cell_type == "code"]
    sources = [cell.source for cell in cells]
    recipe = [
        library,
        sources,
        helpers_of("\n".join(sources)),
        any(map(lacks_data, cells)),
    ]
    key = hashlib.sha256(repr(recipe).encode()).hexdigest()
    file = cache / f"{script.parent.name}-{script.stem}.json"
    kept = json.loads(file.read_bytes()) if file.is_file() else {}
    if key not in kept:
        print(f"Running {script}", flush=True)
        try:
            kept = {key: outputs_of(sources, script)}
        except CellExecutionError as error:
            return f"{script} failed.\n{error}"
        file.with_suffix(".part").write_text(json.dumps(kept))
        file.with_suffix(".part").replace(file)
    for cell, outputs in zip(cells, kept[key], strict=True):
        if lacks_data(cell):  # its advice names a folder of this computer's
            cell.metadata.tags = [NO_DATA]
        else:
            cell.outputs = nbformat.from_dict(outputs)
    return notebook


def execute_all(
    scripts: list[Path], cache: Path, jobs: int
) -> dict[Path, NotebookNode]:
    cache.mkdir(parents=True, exist_ok=True)
    with ProcessPoolExecutor(jobs) as pool:
        results = list(pool.map(execute, scripts, repeat(cache), repeat(fingerprint())))
    if failures := [result for result in results if isinstance(result, str)]:
        raise SystemExit("\n".join(failures))
    return dict(zip(scripts, results, strict=True))
