"""Names and states as people say them."""


def spoken(name: str) -> str:
    """`armed_home` as `armed home`."""
    return name.replace("_", " ")
