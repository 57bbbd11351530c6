"""A user's own rules that refine a finding, by its site or its attributes."""

from spacy_clinnlp.analysis import FINDING_ATTRIBUTES, Mention
from spacy_clinnlp.text.findings.kinds import Kind
from spacy_clinnlp.text.findings.sites import Parts, Site, Sites


def set_kind(mention: Mention, kind: Kind) -> None:
    """Give a mention what its rule says of every one."""
    mention.label, mention.origin = kind.label, kind.name
    mention.is_critical, mention.is_harmless = kind.is_critical, kind.is_harmless
    mention.implies, mention.denial_implies = kind.implies, kind.denial_implies
    if kind.has_presets:
        rule = kind.rule
        mention.side = rule.side or mention.side
        for name, value in (rule.attributes or {}).items():
            setattr(mention, name, value)
            if value and name.startswith("is_"):
                mention.preset_flags = (*mention.preset_flags, name)


def narrow(mention: Mention, sites: Sites, site: Site, parts: Parts) -> None:
    """The last rule that fits gives the label. Those that the mention had before stay implied."""
    by_name = sites.kinds.by_name
    attributes = {name: getattr(mention, name) for name in FINDING_ATTRIBUTES}
    names = list(dict.fromkeys([*(kind.name for kind in site.chain), *sorted(site.kind.ancestors)]))
    for name in names:
        for narrower in by_name[name].narrowers:
            rule = narrower.rule
            if narrower.name in names or (rule.sites and not sites.at_site([narrower], parts)):
                continue
            if rule.fits(attributes):
                names.append(narrower.name)
                _take_label(mention, narrower)
            elif not any(attributes[key] for key in rule.where or ()):
                # "No embolism" also denies an acute one.
                mention.denial_implies = (*mention.denial_implies, narrower.label)


def _take_label(mention: Mention, narrower: Kind) -> None:
    affirmed, denied = (mention.label, *mention.implies), (mention.label, *mention.denial_implies)
    is_critical = mention.is_critical
    set_kind(mention, narrower)
    mention.implies = tuple(
        label for label in dict.fromkeys((*affirmed, *narrower.implies)) if label != narrower.label
    )
    mention.denial_implies = tuple(dict.fromkeys(denied))
    mention.is_critical |= is_critical
    mention.observation = narrower.rule.observation or mention.observation
    if narrower.rule.organ:
        mention.organ = narrower.home.organ if narrower.home else narrower.rule.organ
