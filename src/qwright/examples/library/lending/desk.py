from lending.fines import fine

LOAN_DAYS = 21


class Desk:
    def __init__(self):
        self.due = {}

    def lend(self, book, today):
        if book in self.due:
            raise ValueError(f"{book} is out")
        self.due[book] = today + LOAN_DAYS

    def renew(self, book, today):
        if today > self.due[book]:
            raise ValueError(f"{book} is overdue")
        self.due[book] += LOAN_DAYS

    def take_back(self, book, today):
        return fine(today - self.due.pop(book))
