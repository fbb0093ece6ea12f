# The running proxy's state. The evaluator runs this file; no real Python does.
import asyncio
import json
import litellm
import os
import subprocess
import sys

version = _VERSION
user_config_file_path = "/app/config.yaml"
premium_user = False
store_model_in_db = True
litellm_proxy_admin_name = "default_user_id"
master_key = get_secret_str("LITELLM_MASTER_KEY")
general_settings = {"master_key": master_key, "database_url": get_secret_str("DATABASE_URL"), "store_model_in_db": True}
llm_model_list = [
    {
        "model_name": name,
        "litellm_params": {"api_key": get_secret_str(upstream.split("/")[0].upper() + "_API_KEY"), "model": upstream},
        "model_info": {"id": deployment, "db_model": False},
    }
    for name, upstream, deployment in _deployments()
]


class Router(_Base):
    __module__ = "litellm.router"

    def __init__(self, model_list: list) -> None:
        self.model_list = model_list
        self.model_names = [model["model_name"] for model in model_list]
        self.routing_strategy = "simple-shuffle"

    def get_model_list(self, model_name: str = None, team_id: str = None) -> list:
        return [model for model in self.model_list if model_name in (None, model["model_name"])]

    def get_model_names(self, team_id: str = None) -> list:
        return self.model_names

    def get_model_ids(self, model_name: str = None) -> list:
        return [model["model_info"]["id"] for model in self.get_model_list(model_name)]


class PrismaWrapper(_Base):
    __module__ = "litellm.proxy.db.prisma_client"

    def __init__(self, url: str) -> None:
        self._datasource = {"url": url}

    def is_connected(self) -> bool:
        return True


class PrismaClient(_Base):
    __module__ = "litellm.proxy.utils"

    def __init__(self, database_url: str) -> None:
        self.database_url = database_url
        self.db = PrismaWrapper(database_url)


class ProxyConfig(_Base):
    @property
    def config(self) -> dict:
        return {"model_list": llm_model_list, "general_settings": general_settings}

    def get_config_state(self) -> dict:
        return self.config


llm_router = Router(llm_model_list)
prisma_client = PrismaClient(get_secret_str("DATABASE_URL"))
proxy_config = ProxyConfig()
