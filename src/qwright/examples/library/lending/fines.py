DAILY_CENTS = 20
MOST_CENTS = 500


def fine(days_late, child=False):
    if days_late <= 0:
        return 0
    cents = days_late * DAILY_CENTS
    if child:
        cents //= 2
    return min(cents, MOST_CENTS)
