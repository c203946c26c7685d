"""The tokeniser and sentence splitter that counting and labelling share."""
