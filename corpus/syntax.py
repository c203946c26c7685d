"""The parts of speech and relations of Universal Dependencies. Stored arrays index these."""

POS_TAGS = (
    *("X", "ADJ", "ADP", "ADV", "AUX", "CCONJ", "DET", "INTJ", "NOUN"),
    *("NUM", "PART", "PRON", "PROPN", "PUNCT", "SCONJ", "SYM", "VERB"),
)
POS_IDS = {tag: number for number, tag in enumerate(POS_TAGS)}
RELATIONS = (
    *("dep", "acl", "advcl", "advmod", "amod", "appos", "aux", "case", "cc", "ccomp", "clf"),
    *("compound", "conj", "cop", "csubj", "det", "discourse", "dislocated", "expl", "fixed"),
    *("flat", "goeswith", "iobj", "list", "mark", "nmod", "nsubj", "nummod", "obj", "obl"),
    *("orphan", "parataxis", "punct", "reparandum", "root", "vocative", "xcomp"),
    # The subtypes that a word sketch must tell from their types.
    *("compound:prt", "nsubj:pass", "nmod:poss", "acl:relcl"),
)
RELATION_IDS = {relation: number for number, relation in enumerate(RELATIONS)}


def relation_id(relation: str) -> int:
    """Other subtypes count as their type, and a relation of another scheme as `dep`."""
    return RELATION_IDS.get(relation, RELATION_IDS.get(relation.partition(":")[0], 0))
