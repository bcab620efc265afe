def pytest_collection_modifyitems(items):
    """Start the long pipeline tests first, so that no worker is left to finish them alone."""
    items.sort(
        key=lambda item: (item.path.name != "test_smoke.py", item.path.parent.name != "pipeline")
    )
