"""Draws a classification task's samples, and turns them into angles using training data alone."""

import gzip
import zlib
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from qwright.circuits.tasks import KernelTask, Samples
from qwright.errors import InputError

DEBIAN_FOLDER = Path("/usr/share/datasets/fashion-mnist")
_GARMENTS = (
    *("T-shirt/top", "Trouser", "Pullover", "Dress", "Coat"),
    *("Sandal", "Shirt", "Sneaker", "Bag", "Ankle boot"),
)
_PIXELS = 28 * 28
_DEFAULT_SEED = 42

Rows = NDArray[np.float64]
Classes = NDArray[np.str_]


def fashion_samples(task: KernelTask, folder: Path | None) -> Samples:
    """Training samples from Fashion-MNIST's training set, and test samples from its test set."""
    random, drawn = _random(task), []
    for part, count in (("train", task.train), ("t10k", task.test)):
        images, classes = _fashion_part(folder or DEBIAN_FOLDER, part)
        chosen = _balanced(task, classes, count, random)
        drawn.append((images[chosen].astype(float), classes[chosen]))
    return _as_angles(task, *drawn[0], *drawn[1])


def table_samples(task: KernelTask, rows: Rows, classes: Classes) -> Samples:
    """Training and test samples from one table, with no row in both."""
    random = _random(task)
    train = _balanced(task, classes, task.train, random)
    test = _balanced(task, classes, task.test, random, taken=train)
    return _as_angles(task, rows[train], classes[train], rows[test], classes[test])


def _random(task: KernelTask) -> np.random.Generator:
    # Never the module's seed: a module could otherwise choose an easy split.
    return np.random.default_rng(_DEFAULT_SEED if task.seed is None else task.seed)


def _fashion_part(folder: Path, part: str) -> tuple[NDArray[np.uint8], Classes]:
    labels = _idx_file(folder / f"{part}-labels-idx1-ubyte")[8:]
    pixels = _idx_file(folder / f"{part}-images-idx3-ubyte")[16:]
    if len(pixels) != _PIXELS * len(labels) or labels.max(initial=0) >= len(_GARMENTS):
        raise InputError(f"{folder}: the {part} images and labels are not Fashion-MNIST's.")
    return pixels.reshape(-1, _PIXELS), np.array(_GARMENTS)[labels]


def _idx_file(path: Path) -> NDArray[np.uint8]:
    packed = path.with_suffix(".gz")
    try:
        content = path.read_bytes() if path.is_file() else gzip.decompress(packed.read_bytes())
    except FileNotFoundError:
        raise InputError(
            f"{packed} is missing: install Debian's dataset-fashion-mnist, or name the folder "
            "of Fashion-MNIST's four files with --data."
        ) from None
    except (OSError, EOFError, zlib.error) as error:
        raise InputError(f"Cannot read {packed}: {error}") from error
    return np.frombuffer(content, np.uint8)


def _balanced(
    task: KernelTask,
    classes: Classes,
    count: int,
    random: np.random.Generator,
    taken: list[int] | None = None,
) -> list[int]:
    names = list(dict.fromkeys(task.classes)) or np.unique(classes).tolist()
    if not 2 <= len(names) <= task.train:
        raise InputError(
            f"{task.data} has {len(names)} classes to tell apart; it needs at least two, "
            f"and no more than the {task.train} training samples."
        )
    chosen: list[int] = []
    for position, name in enumerate(names):
        wanted = len(range(position, count, len(names)))
        free = np.setdiff1d(np.flatnonzero(classes == name), taken or [])
        if len(free) < wanted:
            raise InputError(
                f"{task.data} has {np.sum(classes == name)} samples of class {name!r}, "
                f"too few for train: {task.train} and test: {task.test} in equal shares."
            )
        chosen += random.choice(free, wanted, replace=False).tolist()
    return chosen


def _as_angles(
    task: KernelTask, train: Rows, train_classes: Classes, test: Rows, test_classes: Classes
) -> Samples:
    from sklearn.decomposition import PCA
    from sklearn.pipeline import make_pipeline
    from sklearn.preprocessing import MinMaxScaler, StandardScaler

    columns = train.shape[1]
    most = columns if columns == task.features else min(columns, len(train) - 1)
    if task.features > most:
        raise InputError(
            f"{task.data}: {columns} columns and {len(train)} training samples give at most "
            f"{most} features, not {task.features}."
        )
    reduction = [PCA(task.features, svd_solver="full")] if task.features < columns else []
    scaling = make_pipeline(StandardScaler(), *reduction, MinMaxScaler((0, np.pi), clip=True))
    scaling.fit(train)
    # Rounded, so that the task's hash does not depend on the last bits of an SVD.
    return Samples(
        train=scaling.transform(train).round(9).tolist(),
        train_classes=train_classes.tolist(),
        test=scaling.transform(test).round(9).tolist(),
        test_classes=test_classes.tolist(),
    )
