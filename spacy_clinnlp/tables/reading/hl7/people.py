"""Where HL7 v2 segments name people, and give their addresses and numbers."""

from collections.abc import Callable, Iterable, Iterator

from spacy_clinnlp.tables.reading import identifiers
from spacy_clinnlp.tables.reading.hl7.syntax import Segment, Syntax

# A value's components, each as its subcomponents. Missing ones are empty.
Parts = list[list[str]]


def _name(parts: Parts) -> list[str]:
    """XPN: family, given, middle."""
    return identifiers.person(parts[1][0], parts[2][0], parts[0][0])


def _staff(parts: Parts) -> list[str]:
    """XCN: an id, and then a name. Some senders give the name alone, in the id's place."""
    key = parts[0][0]
    is_name = not any(map(str.isdigit, key)) and (" " in key or not parts[2][0])
    return [*(identifiers.person(key) if is_name else identifiers.number(key)), *_name(parts[1:])]


def _interpreter(parts: Parts) -> list[str]:
    """NDL: an XCN in the subcomponents of its first component, or written as a plain XCN."""
    return _staff(_padded([[part] for part in parts[0]]) if len(parts[0]) > 1 else parts)


def _address(parts: Parts) -> Iterator[str]:
    """XAD: street, second line, city, state, postcode, country, type, district, county."""
    return identifiers.address(*(parts[place][0] for place in (0, 1, 2, 4, 7, 8)))


def _telephone(parts: Parts) -> list[str]:
    """XTN: as dialled, as an email address, or as an area code and a number."""
    forms = [parts[0][0], parts[3][0], parts[5][0] + parts[6][0], parts[6][0], parts[11][0]]
    return [known for form in forms for known in identifiers.contact(form)]


def _number(parts: Parts) -> list[str]:
    return identifiers.number(parts[0][0])


def _birth_date(parts: Parts) -> list[str]:
    return identifiers.number(parts[0][0][:8])


_FIELDS: dict[str, dict[Callable[[Parts], Iterable[str]], tuple[int, ...]]] = {
    "PID": {
        _name: (5, 6, 9), _number: (2, 3, 4, 18, 19, 20, 21), _birth_date: (7,), _address: (11, 12, 23),
        _telephone: (13, 14, 40),
    },
    "PD1": {_staff: (4,), _number: (10,)},
    "MRG": {_number: (1, 2, 3, 4, 5, 6), _name: (7,)},
    "NK1": {
        _name: (2, 26, 30), _address: (4, 32, 38), _telephone: (5, 6, 31, 40, 41), _birth_date: (16,),
        _number: (12, 33, 37),
    },
    "PV1": {_staff: (7, 8, 9, 17, 52), _number: (5, 19, 50)},
    "PV2": {_staff: (13,)},
    "GT1": {
        _name: (3, 4, 42, 45), _address: (5, 17), _telephone: (6, 7, 18, 46), _birth_date: (8,),
        _number: (2, 12, 19),
    },
    "IN1": {_name: (6, 16), _address: (19, 44), _birth_date: (18,), _number: (8, 36, 49), _staff: (30,)},
    "IN2": {_number: (1, 2, 6, 8, 26, 61), _name: (7, 9, 22, 40, 49, 52), _telephone: (50, 53, 63, 64)},
    "EVN": {_staff: (5,)},
    "ORC": {_number: (2, 3, 4), _staff: (10, 11, 12, 19), _telephone: (14, 23), _address: (22, 24)},
    "OBR": {_number: (2, 3, 18), _staff: (10, 16, 28), _telephone: (17,), _interpreter: (32, 33, 34, 35)},
    "OBX": {_staff: (16, 25), _address: (24,)},
    "NTE": {_staff: (5,)},
    "TXA": {_staff: (5, 9, 10, 11, 22, 23), _number: (12, 13, 14, 15)},
    "ROL": {_staff: (4,), _address: (11,), _telephone: (12,)},
    "PRT": {_staff: (5,), _address: (14,), _telephone: (15,)},
    "CTD": {_name: (2,), _address: (3,), _telephone: (5,)},
    "PRD": {_name: (2,), _address: (3,), _telephone: (5,)},
    "CON": {_name: (24,), _number: (4,)},
    "DG1": {_staff: (16,)},
    "PR1": {_staff: (8, 11, 12)},
    "SPM": {_number: (2, 30)},
    "IPC": {_number: (1,)},
}  # fmt: skip
# The types of an observation whose value identifies someone, and says nothing of their health.
IDENTIFYING_TYPES = {
    "XPN": _name, "PN": _name, "XCN": _staff, "CN": _staff, "XAD": _address, "AD": _address,
    "XTN": _telephone, "TN": _telephone, "CX": _number, "EI": _number,
}  # fmt: skip
_COMPONENTS = 13


def identifiers_in(segments: Iterable[Segment], syntax: Syntax) -> Iterator[str]:
    for segment in segments:
        fields = _FIELDS.get(segment[0], {})
        if segment[0] == "OBX" and (of_value := IDENTIFYING_TYPES.get(syntax.first(segment, 2))):
            fields = {**fields, of_value: (5, *fields.get(of_value, ()))}
        for tell, places in fields.items():
            for place in (place for place in places if place < len(segment) and segment[place]):
                for value in syntax.components(segment, place):
                    yield from tell(_padded([part.split(syntax.subcomponent) for part in value]))


def _padded(parts: Parts) -> Parts:
    return parts + [[""]] * (_COMPONENTS - len(parts))
