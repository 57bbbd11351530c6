"""Split findings: a state such as "enlarged" is a finding only beside a site such as "the heart"."""

from spacy_clinnlp.text.findings.lexicon import Lexicon, Match

_LONGEST_GAP = 3
_MOST_STEPS = 12


def bind_states(lexicon: Lexicon, lower: list[str], matches: list[Match]) -> list[Match]:
    """One sentence's matches, with each state that has its site turned into a finding over both."""
    bound: list[Match] = []
    for position, match in enumerate(matches):
        entry = match[2]
        if entry.by_site and not entry.finding:
            following = _site_after(lower, matches, position)
            found = []
            for first, last, site in (
                _sites_before(lower, matches, position) if following is None else following
            ):
                name = lexicon.refine(entry, site.traits)
                if name:
                    found.append((first, last, lexicon.entries[name]))
            bound += found or [match]
        else:
            bound.append(match)
    return bound


def _site_after(lower: list[str], matches: list[Match], position: int) -> list[Match] | None:
    """The site that a state describes from in front ("enlarged left hilum"), or None if it leads nothing."""
    start, reached, _ = matches[position]
    site: Match | None = None
    is_joined = False
    for first, last, entry in matches[position + 1 : position + _MOST_STEPS]:
        if first - reached > (0 if site else _LONGEST_GAP):
            break
        if entry.is_site:
            site = (start, last, entry)
        elif entry.finding and not (site is None and lower[first].endswith(("ed", "ic"))):
            # In "large hilar mass" the state describes the mass.
            return None if is_joined else []
        elif site and entry.link != "place":
            break
        elif entry.link == "place" and lower[first] in ("of", "in", "within", "at"):
            if site or lower[last : last + 1] in (["size"], ["caliber"], ["appearance"]):
                break
        elif entry.link == "verb" and first == start + 1 and "in" in lower[last : last + 3]:
            # "Air is present in the pleural space."
            pass
        elif entry.link == "article":
            if lower[first - 1] not in ("of", "in", "within", "at"):
                break
        elif entry.link == "list" and first == reached:
            is_joined = True
        elif entry.link or (is_joined and not entry.by_site and "side" not in entry.traits):
            break
        elif entry.by_site and not entry.traits:
            is_joined = False
        reached = last
    return [site] if site and not is_joined else None


def _sites_before(lower: list[str], matches: list[Match], position: int) -> list[Match]:
    """The subjects of a state that follows them: "the heart and mediastinum are mildly enlarged"."""
    state_start, end, _ = matches[position]
    sites: list[Match] = []
    if lower[state_start - 1] in ("a", "an"):
        # In "the heart shows a large defect" the state has a noun of its own.
        return sites
    reached = state_start
    is_one_phrase = True
    has_own_subject = False
    for index in range(position - 1, max(position - _MOST_STEPS, -1), -1):
        first, last, entry = matches[index]
        if entry.is_site:
            if sites and (last < reached - 1 or last == reached == sites[-1][0]):
                break
            sites.append((first if is_one_phrase else state_start, end, entry))
            if not is_one_phrase:
                break
        elif sites:
            if lower[first] not in ("and", "the") or last < reached - 1:
                break
        elif entry.finding and not lower[first].endswith(("ed", "ic")):
            break
        elif entry.link in ("list", "break", "reading", "alternative"):
            # "The heart is normal and the tonsils are enlarged" has moved on to another subject.
            if has_own_subject or (reached - last > 1 and lower[last] in ("the", "there")):
                break
            is_one_phrase = False
        elif entry.link == "verb" and index and matches[index - 1][1] < first:
            has_own_subject = matches[index - 1][2].link is not None
        reached = first
    return sites
