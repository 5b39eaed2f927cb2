"""Online bin packing: each item must go into a bin as it arrives."""


# EVOLVE-BLOCK-START
def priority(item, room):
    """Of a bin that the item fits. It goes to the highest, or to a new bin if all are below 0."""
    left = room - item
    return 0.25 - 0.9 * left


# EVOLVE-BLOCK-END


def pack(items):
    """The number of each item's bin."""
    rooms, places = [], []
    for item in items:
        fitting = [(priority(item, room), n) for n, room in enumerate(rooms) if room >= item]
        best, place = max(fitting, default=(-1, 0))
        if best < 0:
            place = len(rooms)
            rooms.append(1.0)
        rooms[place] -= item
        places.append(place)
    return places
