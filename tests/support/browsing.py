"""What the report's browser tests share."""


def built(project, *options):
    project.run("Report", *options)
    return project.folder / "output" / "report"


def names(page):
    return page.locator("#documents .name")
