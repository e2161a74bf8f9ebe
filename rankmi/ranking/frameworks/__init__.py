"""An index of your own: a framework, its audit, and a basis that freezes any index."""
