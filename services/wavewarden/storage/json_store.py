"""One JSON file of a running service, with the problem that users see when it cannot be used."""

from collections.abc import Callable
from pathlib import Path
from typing import Generic, TypeVar

from wavewarden.errors import WavewardenError
from wavewarden.health import Health
from wavewarden.storage import files
from wavewarden_schemas.messages.service import Problem

T = TypeVar("T", bound=files.StoredModel | None)


class JsonStore(Generic[T]):
    """Holds the value of one file, or a default while the file is missing or unreadable.

    `read` parses the file or raises WavewardenError. `fix` says what an unreadable file means for
    users and what they can do. A bad file never stops the service, and stays until the next save.
    """

    def __init__(
        self, health: Health, path: Path, read: Callable[[Path], T], *, default: T, subject: str, fix: str
    ) -> None:
        self._health, self._subject, self._fix = health, subject, fix
        self.path, self.value = path, default
        self.problem: Problem | None = None
        try:
            if path.exists():
                self.value = read(path)
        except (WavewardenError, OSError) as error:
            self.report_unreadable(error)

    def save(self, value: T) -> None:
        """Write the file, or delete it for None, and only then put the value in force.

        A failure raises WavewardenError and changes nothing, so a restart never undoes what users saw.
        """
        if value is not None:
            files.save(self.path, value)
        else:
            try:
                self.path.unlink(missing_ok=True)
            except OSError as error:
                raise WavewardenError(f"cannot delete {self.path}: {error.strerror}") from None
        self.value = value
        self._set_problem(None)

    def save_or_report(self, value: T, consequence: str) -> None:
        """Save what a service has learnt by itself. Nobody can be refused, so a failure is a problem."""
        try:
            self.save(value)
        except WavewardenError as error:
            cause = f"{consequence}: {error}"[:2000]
            self._set_problem(Problem(subject=self._subject, code="file_unwritable", cause=cause))

    def report_unreadable(self, error: Exception) -> None:
        """Report that the file, or one that it depends on, cannot be used, until the next save."""
        cause = str(error)[:2000]
        self._set_problem(Problem(subject=self._subject, code="file_unreadable", cause=cause, fix=self._fix))

    def _set_problem(self, problem: Problem | None) -> None:
        self.problem = problem
        self._health.set_problem(str(self.path), problem)
