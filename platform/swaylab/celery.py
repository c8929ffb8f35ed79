"""The Celery app that runs jobs where there is Redis: `swaylab worker`.

It is here, where `celery -A swaylab` looks for it.
"""

import os
import ssl

from celery import Celery

from swaylab.server.config import read_config

os.environ.setdefault("DJANGO_SETTINGS_MODULE", "swaylab.settings")

broker = read_config().redis_url
app = Celery("swaylab", broker=broker)
app.conf.update(
    worker_prefetch_multiplier=1,
    task_ignore_result=True,
    worker_hijack_root_logger=False,
    broker_connection_max_retries=None,
    # A page that starts a job must not wait for Redis. Servers send a queued job again.
    task_publish_retry=False,
    broker_transport_options={"socket_connect_timeout": 2, "socket_timeout": 5},
)
if broker.startswith("rediss:"):  # By default Celery would accept any certificate.
    app.conf.broker_use_ssl = {"ssl_cert_reqs": ssl.CERT_REQUIRED, "ssl_check_hostname": True}


@app.task(name="swaylab.run_job")  # type: ignore[untyped-decorator]
def run_job(job_id: int) -> None:
    from swaylab.jobs.running import supervise  # Models can be imported only once Django is set up.

    supervise(job_id)
