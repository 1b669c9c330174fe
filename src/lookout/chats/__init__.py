"""Inbox, turn, log and context. Features plug in through `seams`; this package knows none of them."""
