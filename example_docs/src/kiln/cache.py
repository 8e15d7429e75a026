from enum import StrEnum
from typing import Annotated

from pydantic import Field
from pydantic_settings import BaseSettings, SettingsConfigDict


class Eviction(StrEnum):
    OLDEST = "oldest"
    """Drop what was built first."""
    UNUSED = "unused"
    """Drop what has gone unread for longest."""
    NEVER = "never"
    """Keep everything, whatever `size` says."""


class Cache(BaseSettings):
    """Built pages are kept between runs."""

    model_config = SettingsConfigDict(env_prefix="KILN_CACHE_")

    size: int = Field(512, ge=16, le=4096, description="The most megabytes to keep.")

    eviction: Eviction = Eviction.UNUSED
    """What makes room when the cache is full."""

    namespace: str = Field(
        "main",
        pattern=r"^[a-z][a-z0-9-]*$",
        max_length=40,
        examples=["preview", "release-2"],
        description="Keeps the pages of several branches apart.",
    )

    mirrors: list[str] = Field([], max_length=4, examples=[["https://cache.example.org"]])
    """Other caches to ask before a page is built.

    .. versionadded:: 1.1

    .. versionchanged:: 2.0
       They are asked in parallel.
    """

    compress: Annotated[bool, Field(deprecated="Pages are always compressed.")] = True
    """Store pages compressed."""
