"""What scrapyd-deploy packs. The setup.py that it would generate leaves data files out."""

from setuptools import find_packages, setup

setup(
    name="bookshop",
    version="1.0",
    packages=find_packages(),
    package_data={"": ["*.csv", "*.html"]},
    entry_points={"scrapy": ["settings = bookshop.settings"]},
)
