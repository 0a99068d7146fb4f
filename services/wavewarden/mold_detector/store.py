"""Where each tag's learning is kept, and how a model from `tag learn` becomes a live one."""

import hashlib
from functools import partial
from pathlib import Path

from wavewarden.errors import WavewardenError
from wavewarden.mold_detector.stored import ModelFile, TagFile
from wavewarden.runtime.actor import Actor
from wavewarden.storage import files
from wavewarden.storage.json_store import JsonStore
from wavewarden_schemas.config.tags import identity
from wavewarden_schemas.names import SourceId


def read_models(path: Path) -> ModelFile:
    return files.load(path, ModelFile, "a tag model")


def open_store(actor: Actor, name: str) -> JsonStore[TagFile | None]:
    """A tag's file. Its value is what was kept, unless the configured model is new or has changed since."""
    tag, path = actor.config.tags[name], actor.config.data_dir / "tags" / f"{name}.json"
    read = partial(files.load, kind=TagFile, what="a tag's learning")
    source, fix = SourceId.of("tag", name), "fix the file and restart, or start learning"
    store = JsonStore[TagFile | None](actor.health, path, read, default=None, subject=source, fix=fix)
    if tag.model and not store.problem:
        try:
            store.value = _start_from(tag.model, name, tag.id, store.value)
        except WavewardenError as error:
            store.value = None
            store.report_unreadable(WavewardenError(f"tag {name}: {error}"))
    return store


def _start_from(path: Path, name: str, tag_id: str, kept: TagFile | None) -> TagFile:
    models = read_models(path).tags
    ours = [model for known, model in models.items() if identity(known) in (identity(name), identity(tag_id))]
    if not ours and len(models) > 1:
        raise WavewardenError(f"{path} has no tag {name} or {tag_id}; it has {', '.join(models)}")
    model = ours[0] if ours else next(iter(models.values()))
    # Fields that a later release adds must not change the digest, or all learnt since would be dropped.
    origin = hashlib.sha256(model.model_dump_json(exclude_unset=True).encode()).hexdigest()
    if kept and kept.origin == origin:
        return kept
    return TagFile(format="wavewarden-tag", version=1, model=model, enrolment=None, moved=None, origin=origin)
