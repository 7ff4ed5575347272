"""Fitting the JVM's heap to each container whose size a job sets. The site's own -Xmx is for the site's own size."""

import re
from collections.abc import Mapping
from typing import Any

# The rest of a container is for Python.
_HEAP_SHARE = 0.4
_SORT_BUFFER = "mapreduce.task.io.sort.mb"
_HEAP_FLAG = re.compile(r"-Xm[xsn]|-XX:(MaxHeap|InitialHeap|MaxNew|New)Size=")
_MAP_MEMORY = "mapreduce.map.memory.mb"
# Each size, with the settings that may hold its JVM's flags. The first that is set counts.
_CONTAINERS = {
    _MAP_MEMORY: ("mapreduce.map.java.opts", "mapred.child.java.opts"),
    "mapreduce.reduce.memory.mb": ("mapreduce.reduce.java.opts", "mapred.child.java.opts"),
    "yarn.app.mapreduce.am.resource.mb": ("yarn.app.mapreduce.am.command-opts",),
}


def heap_settings(jobconf: Mapping[str, Any], site: Mapping[str, str]) -> dict[str, str]:
    """The site's other flags are kept. Flags that the user gave the job are left alone."""
    share = float(jobconf.get("mapreduce.job.heap.memory-mb.ratio", _HEAP_SHARE))
    settings = {}
    for memory, names in _CONTAINERS.items():
        if memory in jobconf and not any(name in jobconf for name in names):
            heap = int(int(jobconf[memory]) * share)
            flags = next((site[name] for name in names if name in site), "").split()
            settings[names[0]] = " ".join([*(flag for flag in flags if not _HEAP_FLAG.match(flag)), f"-Xmx{heap}m"])
            # A mapper allocates this buffer whole, and a site with large heaps has a large one.
            if memory == _MAP_MEMORY and int(site.get(_SORT_BUFFER, 100)) > heap // 3:
                settings[_SORT_BUFFER] = str(heap // 3)
    return settings
