"""The public measures: rank mutual information, rank entropy, and the classes that define them."""
