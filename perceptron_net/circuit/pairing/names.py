"""When two names mean the same port."""

from collections import Counter
from collections.abc import Collection


def same_names(names: Collection[str], known: Collection[str]) -> dict[str, str]:
    """The known name that each of `names` stands for, where it stands for any.

    Another letter case will do, if just one name on each side has those letters.
    """
    own, theirs = set(names), set(known)
    alike = Counter(name.casefold() for name in own | theirs)
    spare = {name.casefold(): name for name in theirs - own if alike[name.casefold()] == 2}
    found = {name: name if name in theirs else spare.get(name.casefold()) for name in names}
    return {name: other for name, other in found.items() if other is not None}
