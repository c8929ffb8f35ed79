from django.apps import AppConfig
from django.core.checks import Tags, register

from swaylab.operations import checks


class OperationsConfig(AppConfig):
    name = "swaylab.operations"

    def ready(self) -> None:
        register(checks.check_environment, Tags.security, deploy=True)
        register(checks.check_durability, Tags.database, deploy=True)
