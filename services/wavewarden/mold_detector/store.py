"""Where each tag's learning is kept, and how a model from `tag learn` becomes a live one."""

import hashlib
from pathlib import Path

from wavewarden.errors import WavewardenError
from wavewarden.mold_detector.stored import ModelFile, TagFile
from wavewarden.storage import files
from wavewarden_schemas.config.root import Config
from wavewarden_schemas.config.tags import identity


def read_models(path: Path) -> ModelFile:
    return files.load(path, ModelFile, "a tag model")


def path_of(config: Config, name: str) -> Path:
    return config.data_dir / "tags" / f"{name}.json"


def load_tag(config: Config, name: str) -> TagFile | None:
    """What was kept of a tag, unless its configured model is new or has changed since."""
    tag, path = config.tags[name], path_of(config, name)
    kept = files.load(path, TagFile, "a tag's learning") if path.exists() else None
    if not tag.model:
        return kept
    models = read_models(tag.model).tags
    ours = [model for known, model in models.items() if identity(known) in (identity(name), identity(tag.id))]
    if not ours and len(models) > 1:
        raise WavewardenError(f"{tag.model} has no tag {name} or {tag.id}; it has {', '.join(models)}")
    model = ours[0] if ours else next(iter(models.values()))
    origin = hashlib.sha256(model.model_dump_json().encode()).hexdigest()
    if kept and kept.origin == origin:
        return kept
    return TagFile(format="wavewarden-tag", version=1, model=model, enrolment=None, moved=None, origin=origin)
