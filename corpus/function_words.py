"""The closed classes of English."""

from setphrase.corpus.tokens.spelling import CLITICS

_PREPOSITIONS = """
    about above across after against along among around as at before behind below between beyond by
    during for from in into of off on onto out over per since than through to toward towards under
    until up upon via vs with within without down
"""
_ARTICLES = "a an the"
_OTHERS = """
    and or but nor if because although though while whether when where which who whom whose what how
    why this these those his her its our their my your any some each every no not i you he she it we
    they me him us them there am is are was were be been being has have had having do does did will
    would shall should can could may might must ca wo also very so then just too only both either
    all u im ur m s t nt na ta thou thy thee ye unto said says
"""
_PARTICLES = "up down out off on in over away back around round about through aside apart together"
_POSSESSIVES = "my your his her its our their"
_REFLEXIVES = "myself yourself himself herself itself oneself ourselves yourselves themselves"

PREPOSITIONS, ARTICLES, PARTICLES, POSSESSIVES, REFLEXIVES = (
    frozenset(words.split())
    for words in (_PREPOSITIONS, _ARTICLES, _PARTICLES, _POSSESSIVES, _REFLEXIVES)
)
FUNCTION_WORDS = PREPOSITIONS | ARTICLES | {*_OTHERS.split(), *CLITICS, "that", "-", "&", "$"}
