import threading

import pytest
from threadpoolctl import threadpool_info, threadpool_limits

import nearword.lookups  # noqa: F401 (loads BLAS and OpenMP)
from nearword import parallel


def threads():
    return {pool["num_threads"] for pool in threadpool_info()}


def test_steps_share_the_cores_and_give_them_back(monkeypatch):
    monkeypatch.setattr(parallel, "usable_cores", lambda: 2)
    parallel._pools.cache_clear()  # other tests may have loaded more libraries since
    both_run = threading.Barrier(2, timeout=60)

    def step():
        both_run.wait()
        return parallel.together(threads, threads), threads()

    with threadpool_limits(2):
        assert parallel.together(step, step) == ((({1}, {1}), {1}),) * 2
        with pytest.raises(ZeroDivisionError):
            parallel.together(threads, lambda: 1 / 0)
        assert threads() == {2}


def test_a_thread_that_ends_before_another_gets_its_cores_back(monkeypatch):
    monkeypatch.setattr(parallel, "usable_cores", lambda: 2)
    began, may_end = threading.Event(), threading.Event()
    later = threading.Thread(target=parallel.together, args=(began.set, lambda: may_end.wait(60)))
    with threadpool_limits(2):
        parallel.together(later.start, lambda: began.wait(60))
        may_end.set()
        later.join()
        assert threads() == {2}
