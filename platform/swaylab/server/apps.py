from django.apps import AppConfig
from django.core.checks import Tags, register

from swaylab.server import checks


class ServerConfig(AppConfig):
    name = "swaylab.server"

    def ready(self) -> None:
        register(checks.check_environment, Tags.security, deploy=True)
        register(checks.check_durability, Tags.database, deploy=True)
