"""Training without a new process, which would spend seconds on importing scikit-learn."""

import asyncio

import pytest

from wavewarden.trajectory_identifier import retraining
from wavewarden.trajectory_identifier.babysitter import service


@pytest.fixture(autouse=True)
def training_in_a_thread(request, monkeypatch):
    """A test that asks for `real_training` keeps the process, as does a service started by `house`."""
    if "real_training" not in request.fixturenames:
        for module in (retraining, service):
            monkeypatch.setattr(module, "in_subprocess", asyncio.to_thread)


@pytest.fixture
def real_training():
    """Train in a process, as the service does."""
