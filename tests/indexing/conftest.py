from support.store_fixtures import built_river_site, index

__all__ = ["built_river_site", "index"]
