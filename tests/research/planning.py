from earmark_results.jobs.training import lesson_of


def planned(run):
    """What a worker would train on, without the training."""
    assert run.job == "train"
    return lesson_of(run)[0]
