"""Where the viewer finds a model's heat: frontend/src/viewer/heat.ts calls this `Heat`."""

from collections.abc import Iterable, Sequence

from django.urls import reverse

from classifier.services.predictors.provider import Provider


def heat_addresses(
    provider: Provider, route: str, pictures: Iterable[Sequence[object]]
) -> dict[str, list[str]]:
    """`route` names the PNG, and `pictures` holds its arguments for each picture."""
    each = list(pictures) if provider.has_heat_maps else []
    tiled = each if provider.maps_tiles else []
    return {
        "heatUrls": [reverse(route, args=one) for one in each],
        "tileHeatUrls": [reverse(f"{route}-tiles", args=one) for one in tiled],
        "placesUrls": [reverse(f"{route}-places", args=one) for one in tiled],
    }
