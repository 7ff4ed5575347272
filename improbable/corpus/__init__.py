"""Which files make up a corpus, and how they are divided among the tasks that read them."""
