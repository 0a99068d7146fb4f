from tests.console.conftest import browser, shared_browser, visit

__all__ = ["browser", "shared_browser", "visit"]
