from pydantic_settings import BaseSettings, SettingsConfigDict


class Cache(BaseSettings):
    model_config = SettingsConfigDict(env_prefix="KILN_CACHE_")

    compress: bool = False
