"""The store's layout. A key is `AREA/JOB`, followed by whatever tells that job's folders apart."""

UPLOADS, CHECKPOINTS, MODELS = AREAS = ("uploads", "checkpoints", "models")


def upload_key(job_id: str) -> str:
    return f"{UPLOADS}/{job_id}"


def checkpoint_key(job_id: str, attempt: int, number: int) -> str:
    """A job's later checkpoints sort later."""
    return f"{CHECKPOINTS}/{job_id}-{attempt:06}-{number:09}"


def model_key(job_id: str, attempt: int, turn: int) -> str:
    return f"{MODELS}/{job_id}-{attempt}-{turn}"


def restored_key(job_id: str, upload_id: str) -> str:
    """For a model that is copied in from a backup."""
    return f"{MODELS}/{job_id}-{upload_id}"


def job_of(key: str) -> str:
    return key.partition("/")[2].partition("-")[0]


def upload_of(key: str) -> str:
    """The `upload_id` of a `restored_key`. For another key, it is no upload's id."""
    return key.rpartition("-")[2]
