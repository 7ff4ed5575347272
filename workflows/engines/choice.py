"""Which engine runs a task. Each is imported only when it is chosen."""

from improbable.runtime.console import Progress
from workflows.base.task import CorpusTask
from workflows.engines import Engine


def engine_for(task: CorpusTask, progress: Progress) -> Engine:
    if task.engine_name == "hadoop":
        from workflows.engines.hadoop import HadoopEngine

        return HadoopEngine(task, progress)
    from workflows.engines.embedded import EmbeddedEngine

    return EmbeddedEngine(progress)
