"""Celery on Redis. A message carries only a job's id, so losing or repeating one does no harm."""

import logging
from collections.abc import Iterator
from contextlib import contextmanager

from celery import Celery
from kombu.connection import Connection
from kombu.exceptions import KombuError
from redis import RedisError

from nearword.choices import Queue
from nearword.db.jobs import Job
from nearword.db.workers import queue_for
from nearword.errors import Unavailable
from nearword.logs import with_cause
from nearword.registry import Registry

TASK = "nearword.run"
_TIMEOUT_SECONDS = 2
_VERIFIED = {"ssl_cert_reqs": "required", "ssl_check_hostname": True}  # kombu would accept any certificate
log = logging.getLogger(__name__)


def queue_name(queue: Queue) -> str:
    return f"nearword.{queue}"


class Broker:
    def __init__(self, registry: Registry) -> None:
        self._registry = registry
        self.celery = Celery("nearword", broker=registry.settings.broker_url)
        self.celery.conf.update(
            broker_transport_options={
                "socket_timeout": _TIMEOUT_SECONDS,
                "socket_connect_timeout": _TIMEOUT_SECONDS,
                "visibility_timeout": registry.settings.lease_seconds,
            },
            broker_use_ssl=_VERIFIED if str(registry.settings.broker_url).startswith("rediss:") else None,
            broker_connection_max_retries=None,
            broker_connection_retry_on_startup=True,
            task_acks_late=True,  # so that a busy worker takes no second message
            task_ignore_result=True,
            task_publish_retry=False,
            worker_cancel_long_running_tasks_on_connection_loss=False,
            worker_enable_remote_control=False,
            worker_prefetch_multiplier=1,
        )

    def announce(self, job: Job) -> None:
        """A failure only delays the job: idle workers announce what is waiting."""
        try:
            self.send(job.id, queue_for(job, self._registry.workers.alive()))
        except Unavailable as error:
            log.warning("The job is queued but not announced: %s", with_cause(error))

    def send(self, job_id: str, queue: Queue) -> None:
        with self.connected() as connection:
            self.celery.send_task(TASK, [job_id], queue=queue_name(queue), connection=connection)

    @contextmanager
    def connected(self) -> Iterator[Connection]:
        """A fresh connection that is tried once."""
        try:
            with self.celery.connection_for_write(transport_options={"max_retries": 0}) as connection:
                connection.ensure_connection(max_retries=0)
                yield connection
        except (KombuError, RedisError, OSError) as error:
            raise Unavailable("broker_outage", "Redis cannot be used at present.") from error
