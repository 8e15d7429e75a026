from pydantic_settings import BaseSettings, SettingsConfigDict


class Cache(BaseSettings):
    model_config = SettingsConfigDict(env_prefix="KILN_CACHE_")

    size: int = 64
    mirrors: list[str] = []
    compress: bool = False
