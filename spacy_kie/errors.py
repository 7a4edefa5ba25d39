"""The error for faults that a user can mend."""


class KieError(ValueError):
    """Says in one line what to do, and never quotes a note."""


def check_format(found: object, supported: int, what: str) -> None:
    if found != supported:
        raise KieError(
            f"{what} has format version {found}, but this spacy-kie reads version {supported}. "
            "Upgrade spacy-kie."
        )


class UnknownConceptError(KieError, KeyError):
    __str__ = KieError.__str__  # KeyError's would put the message in quotes
