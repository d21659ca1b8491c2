"""How common each word form is, by wordfreq."""


def corpus_frequencies(language_code: str) -> dict[str, float]:
    """Lower-case forms, with their occurrences in a billion words."""
    from wordfreq import get_frequency_dict

    return {form: share * 1e9 for form, share in get_frequency_dict(language_code, "large").items()}
