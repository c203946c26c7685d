"""The kinds of formulaic language."""

VERBAL_KINDS = ("verbal-idiom", "phrasal-verb", "light-verb", "prepositional-verb")
STRONG_KINDS = (*VERBAL_KINDS, "compound", "name", "fixed")
# What an identifier can learn. A model's output columns are in this order.
TRAINED_KINDS = (*STRONG_KINDS, "collocation")
KINDS = (*TRAINED_KINDS, "bundle", "template", "boilerplate")
# What a phrase list leaves out unless asked.
HIDDEN_KINDS = ("name", "template", "boilerplate")
