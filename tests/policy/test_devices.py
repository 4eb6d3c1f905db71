from concurrent.futures import ThreadPoolExecutor, wait

from viewshift.policy.devices import claim


def test_each_job_gets_its_own_gpu_and_a_third_waits(tmp_path):
    def third():
        with claim(["a", "b"], tmp_path) as index:
            return index

    with ThreadPoolExecutor() as pool, claim(["a", "b"], tmp_path) as first:
        with claim(["a", "b"], tmp_path) as second:
            waiting = pool.submit(third)
            assert not wait([waiting], timeout=0.2).done
        assert (first, second, waiting.result(timeout=10)) == (0, 1, 1)
