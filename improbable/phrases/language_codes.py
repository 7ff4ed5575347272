"""What --language may be. The command line reads this, so it imports nothing heavy."""

AUTO, UNLISTED = "auto", "none"

_NAMES = {
    "dutch": "nl",
    "english": "en",
    "french": "fr",
    "german": "de",
    "italian": "it",
    "polish": "pl",
    "portuguese": "pt",
    "russian": "ru",
    "spanish": "es",
}


def codes() -> tuple[str, ...]:
    import stopwordsiso

    return (*sorted(stopwordsiso.langs()), UNLISTED)


def code_of(setting: str) -> str:
    code = _NAMES.get(setting.lower(), setting.lower())
    if code != AUTO and code not in codes():
        raise ValueError(f"no language {setting}")
    return code
