"""Join what is linked, directly or through others."""

from collections.abc import Hashable, Iterable
from typing import TypeVar

Member = TypeVar("Member", bound=Hashable)


def joined(links: Iterable[Iterable[Member]]) -> list[frozenset[Member]]:
    """Links that have a member in common become one group. Groups of one are left out."""
    group_of: dict[Member, set[Member]] = {}
    for link in links:
        groups = [group_of.setdefault(member, {member}) for member in link]
        largest = max(groups, key=len, default=set())
        for group in groups:
            if group is not largest:
                largest |= group
                group_of |= dict.fromkeys(group, largest)
    return [
        frozenset(group) for group in {id(one): one for one in group_of.values()}.values() if len(group) > 1
    ]


def with_linked(some: Iterable[Member], groups: Iterable[frozenset[Member]]) -> frozenset[Member]:
    members = frozenset(some)
    return members.union(*(group for group in groups if not group.isdisjoint(members)))
