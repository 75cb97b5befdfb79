"""``webmagic port``: Java WebMagic crawlers to Python.

``program`` indexes the Java declarations and ``members`` gives them Python names. Translation is
typed: each expression yields its Java type, and each library call is looked up by that type in the
tables under ``rules``. Whatever has no rule raises ``Untranslatable`` and becomes handwork.
"""
