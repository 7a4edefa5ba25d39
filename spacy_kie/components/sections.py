"""`kie_sections`: sentences and sections."""

from collections.abc import Mapping, Sequence

from spacy.tokens import Doc

from ..errors import KieError
from ..text.headings import Headings
from ..text.layout import set_layout


class Sectioniser:
    def __init__(self, headings: Mapping[str, Sequence[str]], prose: bool):
        if any(isinstance(listed, str) for listed in headings.values()):
            raise KieError('`headings` maps a section to a list, as in {"plan": ["Next steps"]}.')
        self.headings, self.prose = Headings(headings), prose

    def __call__(self, doc: Doc) -> Doc:
        set_layout(doc, self.headings, self.prose)
        return doc
