"""Settings for rendering."""

from webmagic_scrapy.bridge.setting_values import Kind

SETTINGS: dict[str, Kind] = {}
