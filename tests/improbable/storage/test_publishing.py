"""A published file is read only as it was published."""

import os
from pathlib import Path

import pytest

from improbable.errors import UserError
from improbable.storage.publishing import Publication
from improbable.storage.workspace import Workspace


def test_a_copy_opens_and_an_edit_of_the_same_size_does_not(tmp_path):
    (workspace := Workspace(str(tmp_path))).create()
    publication = Publication(workspace, "tf_idf")
    publication.publish([b"term\n", memoryview(b"bees\n")], {})
    os.utime(publication.path, (1, 1))
    with publication.open() as file:
        assert file.read() == b"term\nbees\n"
    Path(publication.path).write_bytes(b"term\nwasp\n")
    with pytest.raises(UserError, match="changed or cut"):
        publication.open()
